package kubernetes

import (
	"testing"

	"github.com/google/go-cmp/cmp"

	"bizguard/ingest/format/config"
)

const manifests = `apiVersion: apps/v1
kind: Deployment
metadata: {name: orders}
spec:
  template:
    metadata: {labels: {app: o}}
    spec:
      containers:
        - name: main
          image: shop/orders:1
          envFrom: [{configMapRef: {name: urls}}]
          env: [{name: A, value: b}]
---
kind: Service
metadata: {name: order-api}
spec: {selector: {app: o}, ports: [{port: 80}]}
---
kind: ConfigMap
metadata: {name: urls}
data:
  STOCK: http://stock
  application.yml: |
    a:
      b: c
---
kind: Secret
data: {a: b}
`

func TestRead(t *testing.T) {
	got, problems := read("all.yml", []byte(manifests))
	labels := map[string]string{"app": "o"}
	want := &File{
		Workloads: []Workload{{Name: "orders", Line: 1, Labels: labels, Containers: []Container{{Name: "main", Image: "shop/orders:1",
			Environment: []config.Entry{{Key: "A", Value: "b", Line: 12}}, Imports: []Import{{ConfigMap: "urls"}}}}}},
		Services: []Service{{Name: "order-api", Line: 14, Selector: labels, Ports: []string{"80"}}},
		ConfigMaps: []ConfigMap{{Name: "urls", Data: []config.Entry{{Key: "STOCK", Value: "http://stock", Line: 21}},
			Settings: []config.Entry{{Key: "a.b", Value: "c", Line: 24}}}},
	}
	if diff := cmp.Diff(want, got); diff != "" || problems != nil {
		t.Error(problems, diff)
	}
	if !claims("", []byte(manifests)) || claims("", []byte(manifests+"x: {{ .Values.x }}")) {
		t.Error("manifests are claimed, and templates are not")
	}
}
