# The CRDs and the operator. `server` is a kustomization of its own, to copy for each Agent.
apiVersion: kustomize.config.k8s.io/v1beta1
kind: Kustomization
resources:
  - crds.yaml
  - operator.yaml
images:
  # Build deploy/Dockerfile, push it, and give its name here as `newName`.
  - name: toolspan
    newTag: 0.1.0
