# Sourced, to put etcd, kubectl and kube-apiserver on the PATH.

source "$(dirname "${BASH_SOURCE[0]}")/../provide.sh"
provide "$(cd "$(dirname "${BASH_SOURCE[0]}")" && pwd)/.programs" "etcd kubectl kube-apiserver" \
  "kubernetes-server kubernetes-client etcd"
