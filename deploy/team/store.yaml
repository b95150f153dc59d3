# Valkey, which writes each change to its disk before it confirms it. A hosted Redis can take its place.
apiVersion: apps/v1
kind: StatefulSet
metadata:
  name: support-store
spec:
  serviceName: support-store
  replicas: 1
  selector:
    matchLabels: {app.kubernetes.io/name: support-store}
  template:
    metadata:
      labels: {app.kubernetes.io/name: support-store}
    spec:
      automountServiceAccountToken: false
      securityContext:
        runAsNonRoot: true
        runAsUser: 999
        runAsGroup: 999
        fsGroup: 999
        seccompProfile: {type: RuntimeDefault}
      containers:
        - name: valkey
          image: valkey/valkey:9
          command: [valkey-server]
          args: [--dir, /data, --appendonly, "yes", --appendfsync, always, --requirepass, $(STORE_PASSWORD)]
          env:
            - name: STORE_PASSWORD
              valueFrom: {secretKeyRef: {name: support-tools, key: store-password}}
          ports:
            - {name: redis, containerPort: 6379}
          readinessProbe:
            tcpSocket: {port: redis}
            periodSeconds: 2
          resources:
            requests: {cpu: 50m, memory: 64Mi}
            limits: {memory: 256Mi}
          securityContext:
            allowPrivilegeEscalation: false
            readOnlyRootFilesystem: true
            capabilities: {drop: [ALL]}
          volumeMounts:
            - {name: data, mountPath: /data}
  volumeClaimTemplates:
    - metadata: {name: data}
      spec:
        accessModes: [ReadWriteOnce]
        resources:
          requests: {storage: 1Gi}
---
apiVersion: v1
kind: Service
metadata:
  name: support-store
spec:
  selector: {app.kubernetes.io/name: support-store}
  ports:
    - {name: redis, port: 6379, targetPort: redis}
---
apiVersion: networking.k8s.io/v1
kind: NetworkPolicy
metadata:
  name: support-store
spec:
  podSelector:
    matchLabels: {app.kubernetes.io/name: support-store}
  ingress:
    - from:
        - podSelector:
            matchLabels: {app.kubernetes.io/name: support-tools}
      ports:
        - {port: redis}
