apiVersion: apps/v1
kind: StatefulSet
metadata:
  name: neo4j
spec:
  serviceName: neo4j
  replicas: 1
  selector:
    matchLabels: {app: neo4j}
  template:
    metadata:
      labels: {app: neo4j}
    spec:
      automountServiceAccountToken: false
      # The image takes every NEO4J_* variable for a setting, and a service link would add some.
      enableServiceLinks: false
      terminationGracePeriodSeconds: 120
      securityContext:
        runAsNonRoot: true
        runAsUser: 7474
        runAsGroup: 7474
        fsGroup: 7474
        seccompProfile: {type: RuntimeDefault}
      containers:
        - name: neo4j
          image: neo4j:5.26-community
          env:
            - name: PASSWORD
              valueFrom:
                secretKeyRef: {name: bizguard, key: BIZGUARD_NEO4J_PASSWORD}
            - {name: NEO4J_AUTH, value: neo4j/$(PASSWORD)}
            - {name: NEO4J_server_memory_heap_max__size, value: 2g}
            - {name: NEO4J_server_memory_pagecache_size, value: 1g}
            - {name: NEO4J_dbms_usage__report_enabled, value: "false"}
            - {name: NEO4J_client_allow__telemetry, value: "false"}
          ports:
            - {name: bolt, containerPort: 7687}
            - {name: browser, containerPort: 7474}
          readinessProbe:
            tcpSocket: {port: bolt}
          resources:
            requests: {cpu: "1", memory: 4Gi}
            limits: {memory: 4Gi}
          securityContext:
            allowPrivilegeEscalation: false
            capabilities: {drop: [ALL]}
          volumeMounts:
            - {name: data, mountPath: /data}
  volumeClaimTemplates:
    - metadata:
        name: data
      spec:
        accessModes: [ReadWriteOnce]
        resources:
          requests: {storage: 20Gi}
---
apiVersion: v1
kind: Service
metadata:
  name: neo4j
spec:
  clusterIP: None
  selector: {app: neo4j}
  ports:
    - {name: bolt, port: 7687}
    - {name: browser, port: 7474}
