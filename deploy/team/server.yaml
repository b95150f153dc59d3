apiVersion: apps/v1
kind: Deployment
metadata:
  name: support-tools
spec:
  replicas: 3
  template:
    spec:
      containers:
        - name: server
          args:
            - serve
            - --cluster
            - --agent=support
            - --host=0.0.0.0
            - --port=8000
            - --issuer=https://login.example.com
            - --audience=https://tools.example.com/mcp
            # Its redirect URI is https://tools.example.com/sign-in/issuer.
            - --issuer-client-id=support-tools
            - --issuer-client-secret=env:ISSUER_CLIENT_SECRET
            # Its redirect URI is https://tools.example.com/sign-in/api/orders.
            - --auth=orders:client-id=support-tools
            - --auth=orders:client-secret=env:ORDERS_CLIENT_SECRET
            - --auth=orders:authorization-url=https://shop.example.com/oauth/authorize
            - --auth=orders:token-url=https://shop.example.com/oauth/token
            - --store=env:STORE_URL
            - --sealing-key=env:SEALING_KEY
            - --audit=/dev/stdout
            - --metrics-token=env:METRICS_TOKEN
          env:
            - $patch: replace
            - name: ISSUER_CLIENT_SECRET
              valueFrom: {secretKeyRef: {name: support-tools, key: issuer-client-secret}}
            - name: ORDERS_CLIENT_SECRET
              valueFrom: {secretKeyRef: {name: support-tools, key: orders-client-secret}}
            - name: STORE_PASSWORD
              valueFrom: {secretKeyRef: {name: support-tools, key: store-password}}
            - name: STORE_URL
              value: redis://:$(STORE_PASSWORD)@support-store:6379
            - name: SEALING_KEY
              valueFrom: {secretKeyRef: {name: support-tools, key: sealing-key}}
            - name: METRICS_TOKEN
              valueFrom: {secretKeyRef: {name: support-tools, key: metrics-token}}
