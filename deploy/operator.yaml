apiVersion: v1
kind: Namespace
metadata:
  name: toolspan-system
  labels:
    pod-security.kubernetes.io/enforce: restricted
---
apiVersion: v1
kind: ServiceAccount
metadata:
  name: toolspan-operator
  namespace: toolspan-system
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRole
metadata:
  name: toolspan-operator
rules:
  - apiGroups: [agent.flokoa.ai]
    resources: [agents]
    verbs: [get, list, watch]
  # It writes only those that it makes of an Agent's templates.
  - apiGroups: [agent.flokoa.ai]
    resources: [agenttools]
    verbs: [get, list, watch, create, update, delete]
  - apiGroups: [agent.flokoa.ai]
    resources: [agenttools/status]
    verbs: [update]
  # The garbage collector deletes them.
  - apiGroups: [""]
    resources: [configmaps]
    verbs: [get, list, watch, create, update]
  # For `portName`.
  - apiGroups: [""]
    resources: [services]
    verbs: [get]
  - apiGroups: [""]
    resources: [events]
    verbs: [create]
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRoleBinding
metadata:
  name: toolspan-operator
roleRef: {apiGroup: rbac.authorization.k8s.io, kind: ClusterRole, name: toolspan-operator}
subjects:
  - {kind: ServiceAccount, name: toolspan-operator, namespace: toolspan-system}
---
# What a running agent needs. Bind it with a RoleBinding in each namespace that it takes tools from.
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRole
metadata:
  name: toolspan-reader
rules:
  - apiGroups: [agent.flokoa.ai]
    resources: [agents, agenttools]
    verbs: [get, watch]
  - apiGroups: [""]
    resources: [configmaps]
    verbs: [get]
---
apiVersion: apps/v1
kind: Deployment
metadata:
  name: toolspan-operator
  namespace: toolspan-system
spec:
  # Agents do not need it to keep running, so one is enough.
  replicas: 1
  strategy: {type: Recreate}
  selector:
    matchLabels: {app.kubernetes.io/name: toolspan-operator}
  template:
    metadata:
      labels: {app.kubernetes.io/name: toolspan-operator}
    spec:
      serviceAccountName: toolspan-operator
      securityContext:
        runAsNonRoot: true
        seccompProfile: {type: RuntimeDefault}
      containers:
        - name: operator
          image: toolspan
          args: [operator, "--health=0.0.0.0:8080"]
          livenessProbe:
            httpGet: {path: /healthz, port: 8080}
            initialDelaySeconds: 10
            timeoutSeconds: 10
          resources:
            requests: {cpu: 50m, memory: 128Mi}
            limits: {memory: 1Gi}
          securityContext:
            allowPrivilegeEscalation: false
            readOnlyRootFilesystem: true
            capabilities: {drop: [ALL]}
