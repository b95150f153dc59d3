# The example server, for a team: callers sign in at your issuer, and use their own accounts at the shop.
# Put your addresses in server.yaml. The pods need a Secret that is not kept here:
#
#   kubectl create secret generic support-tools --namespace support \
#     --from-literal=issuer-client-secret=… --from-literal=orders-client-secret=… \
#     --from-literal=sealing-key=$(openssl rand -hex 32) --from-literal=store-password=$(openssl rand -hex 32) \
#     --from-literal=metrics-token=$(openssl rand -hex 32)
apiVersion: kustomize.config.k8s.io/v1beta1
kind: Kustomization
namespace: support
resources:
  - ../server
  - store.yaml
patches:
  - path: server.yaml
  - target: {kind: AgentTool, name: orders}
    patch: '[{"op": "add", "path": "/spec/toolspan/perUser", "value": true}]'
