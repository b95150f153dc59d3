# An example Agent, and the MCP server for its tools. The pods need a Secret that is not kept here:
#
#   kubectl create secret generic support-tools --namespace support --from-literal=orders-token=… \
#     --from-literal=mcp-token=$(openssl rand -hex 32) --from-literal=sealing-key=$(openssl rand -hex 32)
apiVersion: kustomize.config.k8s.io/v1beta1
kind: Kustomization
namespace: support
resources:
  - agent.yaml
  - server.yaml
images:
  - name: toolspan
    newTag: 0.1.0
