apiVersion: apps/v1
kind: Deployment
metadata:
  name: bizguard
spec:
  replicas: 2
  selector:
    matchLabels: {app: bizguard}
  template:
    metadata:
      labels: {app: bizguard}
    spec:
      automountServiceAccountToken: false
      enableServiceLinks: false
      securityContext:
        runAsNonRoot: true
        runAsUser: 10001
        fsGroup: 10001
        seccompProfile: {type: RuntimeDefault}
      containers:
        - name: bizguard
          image: bizguard
          env:
            - {name: BIZGUARD_NEO4J_URI, value: "bolt://neo4j:7687"}
            - {name: BIZGUARD_QDRANT_URL, value: "http://qdrant:6334"}
          envFrom:
            - secretRef: {name: bizguard}
          ports:
            - {name: http, containerPort: 8080}
          livenessProbe:
            httpGet: {path: /healthz, port: http}
          readinessProbe:
            httpGet: {path: /readyz, port: http}
            timeoutSeconds: 6
          resources:
            requests: {cpu: "1", memory: 1Gi}
            limits: {memory: 4Gi}
          securityContext:
            allowPrivilegeEscalation: false
            readOnlyRootFilesystem: true
            capabilities: {drop: [ALL]}
          volumeMounts:
            - {name: cache, mountPath: /var/lib/bizguard}
            - {name: tmp, mountPath: /tmp}
      # A replica keeps only an index, which it rebuilds from Neo4j.
      volumes:
        - {name: cache, emptyDir: {}}
        - {name: tmp, emptyDir: {}}
---
apiVersion: v1
kind: Service
metadata:
  name: bizguard
spec:
  selector: {app: bizguard}
  ports:
    - {name: http, port: 80, targetPort: http}
---
apiVersion: policy/v1
kind: PodDisruptionBudget
metadata:
  name: bizguard
spec:
  maxUnavailable: 1
  selector:
    matchLabels: {app: bizguard}
