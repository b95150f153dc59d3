apiVersion: v1
kind: ServiceAccount
metadata:
  name: support-tools
---
apiVersion: rbac.authorization.k8s.io/v1
kind: RoleBinding
metadata:
  name: support-tools
roleRef: {apiGroup: rbac.authorization.k8s.io, kind: ClusterRole, name: toolspan-reader}
subjects:
  - {kind: ServiceAccount, name: support-tools}
---
apiVersion: apps/v1
kind: Deployment
metadata:
  name: support-tools
spec:
  replicas: 2
  selector:
    matchLabels: {app.kubernetes.io/name: support-tools}
  template:
    metadata:
      labels: {app.kubernetes.io/name: support-tools, flokoa.ai/agent: support}
    spec:
      serviceAccountName: support-tools
      # Running calls get 30 seconds.
      terminationGracePeriodSeconds: 40
      securityContext:
        runAsNonRoot: true
        seccompProfile: {type: RuntimeDefault}
      containers:
        - name: server
          image: toolspan
          args:
            - serve
            - --cluster
            - --agent=support
            - --auth=orders=env:ORDERS_TOKEN
            - --host=0.0.0.0
            - --port=8000
            - --mcp-token=env:MCP_TOKEN
            - --sealing-key=env:SEALING_KEY
          env:
            - name: ORDERS_TOKEN
              valueFrom: {secretKeyRef: {name: support-tools, key: orders-token}}
            - name: MCP_TOKEN
              valueFrom: {secretKeyRef: {name: support-tools, key: mcp-token}}
            - name: SEALING_KEY
              valueFrom: {secretKeyRef: {name: support-tools, key: sealing-key}}
          ports:
            - {name: mcp, containerPort: 8000}
          # It listens only once it has its tools.
          startupProbe:
            httpGet: {path: /healthz, port: mcp}
            periodSeconds: 2
            failureThreshold: 30
          livenessProbe:
            httpGet: {path: /healthz, port: mcp}
            timeoutSeconds: 5
          readinessProbe:
            httpGet: {path: /readyz, port: mcp}
            timeoutSeconds: 5
          resources:
            requests: {cpu: 50m, memory: 128Mi}
            limits: {memory: 512Mi}
          securityContext:
            allowPrivilegeEscalation: false
            readOnlyRootFilesystem: true
            capabilities: {drop: [ALL]}
---
apiVersion: v1
kind: Service
metadata:
  name: support-tools
spec:
  selector: {app.kubernetes.io/name: support-tools}
  ports:
    - {name: mcp, port: 8000, targetPort: mcp}
