apiVersion: networking.k8s.io/v1
kind: NetworkPolicy
metadata:
  name: stores-answer-only-bizguard
spec:
  podSelector:
    matchExpressions:
      - {key: app, operator: In, values: [neo4j, qdrant]}
  policyTypes: [Ingress]
  ingress:
    - from:
        - podSelector:
            matchLabels: {app: bizguard}
