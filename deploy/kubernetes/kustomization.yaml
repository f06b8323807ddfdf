# Create the Secret "bizguard" first, and name your own image: see docs/operating.md.
apiVersion: kustomize.config.k8s.io/v1beta1
kind: Kustomization
namespace: bizguard
resources: [bizguard.yaml, neo4j.yaml, qdrant.yaml, network.yaml]
images:
  - name: bizguard
    newName: registry.example.com/bizguard
    newTag: latest
