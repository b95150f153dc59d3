apiVersion: v1
kind: Namespace
metadata:
  name: support
  labels:
    pod-security.kubernetes.io/enforce: restricted
---
apiVersion: agent.flokoa.ai/v1alpha1
kind: AgentTool
metadata:
  name: orders
  namespace: support
spec:
  type: openapi
  description: Orders in the web shop
  openApi:
    serviceRef: {name: orders, namespace: shop, port: 8080}
    timeoutSeconds: 10
    openApiSchema:
      valueFrom: {name: orders-api, key: openapi.yaml}
  toolspan:
    excludeMethods: [DELETE]
---
apiVersion: v1
kind: ConfigMap
metadata:
  name: orders-api
  namespace: support
data:
  openapi.yaml: |
    openapi: 3.1.0
    info: {title: Orders, version: "1"}
    paths:
      /orders/{id}:
        parameters:
          - {name: id, in: path, required: true, description: The order's number, schema: {type: integer}}
        get: {operationId: getOrder, summary: Get an order with its items and its state}
        delete: {operationId: deleteOrder, summary: Delete an order for good}
---
apiVersion: agent.flokoa.ai/v1alpha1
kind: Agent
metadata:
  name: support
  namespace: support
spec:
  tools:
    - toolRef: {name: orders}
    - name: parcels
      template:
        type: openapi
        description: The carrier's parcel tracking
        openApi:
          url: https://parcels.example.com/v2
          openApiSchema:
            value:
              openapi: 3.1.0
              info: {title: Parcels, version: "2"}
              paths:
                /parcels/{code}:
                  get:
                    operationId: trackParcel
                    summary: Find out where a parcel is now
                    parameters:
                      - {name: code, in: path, required: true, description: On the label, schema: {type: string}}
