# A namespace as a released operator left it, with owners first. Clusters hold this, so never write it anew.
apiVersion: v1
data:
  api: '{"openapi": "3.1.0", "info": {"title": "Test", "version": "1"}, "paths": {"/getOrder": {"get": {"operationId": "getOrder",
    "parameters": [{"name": "tenant", "in": "query", "schema": {"type": "string"}}, {"name": "weight", "in": "query", "schema":
    {"type": "number", "multipleOf": 0.01, "maximum": 1e+21, "minimum": 1e-07}}], "description": "Gr\u00f6\u00dfe <b> &
    \u6ce8\u6587 \ud83d\ude00"}}, "/dropOrder": {"get": {"operationId": "dropOrder", "parameters": [{"name": "tenant", "in":
    "query", "schema": {"type": "string"}}, {"name": "weight", "in": "query", "schema": {"type": "number", "multipleOf":
    0.01, "maximum": 1e+21, "minimum": 1e-07}}]}}}}'
kind: ConfigMap
metadata:
  name: specs
  uid: edd8c1f9-eae5-4fce-be89-342e42d2100a
---
apiVersion: agent.flokoa.ai/v1alpha1
kind: Agent
metadata:
  name: bot
  uid: 81b941d2-3732-4942-8832-0692f245248f
spec:
  tools:
  - toolRef:
      name: orders
  - name: parcels
    template:
      description: For tests
      openApi:
        openApiSchema:
          value:
            info:
              title: Test
              version: '1'
            openapi: 3.1.0
            paths:
              /trackParcel:
                get:
                  operationId: trackParcel
                  parameters:
                  - in: query
                    name: tenant
                    schema:
                      type: string
        url: https://parcels.example
      type: openapi
---
apiVersion: agent.flokoa.ai/v1alpha1
kind: AgentTool
metadata:
  name: orders
  uid: 7d94a740-2133-49a6-aa59-d7741702f6a0
spec:
  description: For tests
  openApi:
    headers:
      X-Team: shop
    openApiSchema:
      valueFrom:
        key: api
        name: specs
    url: https://orders.example/v2
  toolspan:
    excludeOperations:
    - dropOrder
    pins:
      tenant: acme
  type: openapi
status:
  conditions:
  - lastTransitionTime: '2027-01-04T20:15:15Z'
    message: The spec gives 1 tool
    observedGeneration: 1
    reason: Valid
    status: 'True'
    type: Validated
  - lastTransitionTime: '2027-01-04T20:15:15Z'
    message: The spec gives 1 tool, stored in the ConfigMap orders.toolspan
    observedGeneration: 1
    reason: Stored
    status: 'True'
    type: Stored
  configMap: orders.toolspan
  digest: sha256:16170574422ef3bc5bea70738c50621f4cb470bd13700d8b89f19c0f960b0ca2
  observedGeneration: 1
  tools: 1
---
apiVersion: agent.flokoa.ai/v1alpha1
kind: AgentTool
metadata:
  labels:
    app.kubernetes.io/managed-by: toolspan
    toolspan/owner: 81b941d2-3732-4942-8832-0692f245248f
  name: bot.parcels
  ownerReferences:
  - apiVersion: agent.flokoa.ai/v1alpha1
    controller: true
    kind: Agent
    name: bot
    uid: 81b941d2-3732-4942-8832-0692f245248f
  uid: 5cc6fa61-7be1-47ee-aeb8-f29b5d5f2c21
spec:
  description: For tests
  openApi:
    openApiSchema:
      value:
        info:
          title: Test
          version: '1'
        openapi: 3.1.0
        paths:
          /trackParcel:
            get:
              operationId: trackParcel
              parameters:
              - in: query
                name: tenant
                schema:
                  type: string
    url: https://parcels.example
  type: openapi
status:
  conditions:
  - lastTransitionTime: '2027-01-04T20:15:15Z'
    message: The spec gives 1 tool
    observedGeneration: 1
    reason: Valid
    status: 'True'
    type: Validated
  - lastTransitionTime: '2027-01-04T20:15:15Z'
    message: The spec gives 1 tool, stored in the ConfigMap bot.parcels.toolspan
    observedGeneration: 1
    reason: Stored
    status: 'True'
    type: Stored
  configMap: bot.parcels.toolspan
  digest: sha256:b3d9b1a2b00b5d01acddab4d19695c2ded891584b67a688929f7ce230702b532
  observedGeneration: 1
  tools: 1
---
apiVersion: v1
binaryData:
  agenttool.json.gz: H4sIAAAAAAACA9VSu2rcUBD9FXGLNFlLq00RECHgJiHVFl5CwLgYS6PVxfeVq5GyxgjS5Q9COrfpA/kB/4vrfEJm9DIEQuqoujNz5pwzM7pTEPR7jK32ThUKjugorY2/8ZCCzvocTGggVxt1o13FiHNBHLw3nLJIUAGBKu6UA4tc9rFiMq5J3AYoJVlhDZ0hzoJznoBYrJUmYh4Guaz20QIxNFfDsFFtwHKs34aRNKBjm9xfYVtGHWhy+8bHhLAl0VuopA1Ppekq3AeMi9alqqIPe3GnrjYq6NkAEzvRhZLti7RonbMWF7touNIQhbbIsmmyFE9gg8Gs37FogzCOy+APZwcEy/i28UExEWmLvqMLLL2rGOI6Y1b6i7JBO+6tB9OhPJYhC/Ui3aVbZm8x9iP75eIlUwOb1672o3lNRtZz4BUwvF+vmIt+AGpGZ9kRaRqcA37PYtNq3slNV8CfC34bH34+3GPy6vp18ix5/PH98euX5Nf9t89K+COfmBaD8/3nhYpJjj52GG9lknXc+aItRe2OsvC18xPqY/PvTtfZ69Gp5T9K8yX2tSq26TbnDJy07fgGOT7fSazdEp9tXw7Dldw3e/oP/raOJ8R/OuX0/QZ1TpHd2wMAAA==
kind: ConfigMap
metadata:
  annotations:
    toolspan/digest: sha256:16170574422ef3bc5bea70738c50621f4cb470bd13700d8b89f19c0f960b0ca2
    toolspan/tools: '1'
  labels:
    app.kubernetes.io/managed-by: toolspan
    toolspan/owner: 7d94a740-2133-49a6-aa59-d7741702f6a0
  name: orders.toolspan
  ownerReferences:
  - apiVersion: agent.flokoa.ai/v1alpha1
    controller: true
    kind: AgentTool
    name: orders
    uid: 7d94a740-2133-49a6-aa59-d7741702f6a0
  uid: f4f8b65c-d4b5-4a5c-81ff-f57c94f52845
---
apiVersion: v1
binaryData:
  agenttool.json.gz: H4sIAAAAAAACA11RzU7DMAx+FeRz1TC49bYLEjekTVzQDqZ112hpEhK3Ypr67tihnRA9pfb3Z/sGGO07pWyDhwbwTJ7r3oVLwBqtmXfo4oA7qOBifSeIvSKOITgpjcTYISM0N/A4krQ/A9cRU0suC0CLOWKrnY56nBxLFb0PjCyOWZksYgLypg9pRBboDpalghypLf1rVH6I5CWr8DvKbbKRfyO/hPTAlFn9Nilo/ORcVTh74YjKlJyAB+aYG2PWiDV94xgdGeEOhJ3sQbDizXakMPGB2uC7/E/u0A40lqFndBPpYwvXwHP9VD+KXKY0F7mPzdvAcqrA+j6UqSw7Heso0QU+308gw1cQkYeyHMMJ28tbiav/Z+LVL5UNvupN/mKUm2TtvJmvh2EJ6NXJqsnXROmqKe+jrFvOnKw/y/5Py/r9AMXQz+4iAgAA
kind: ConfigMap
metadata:
  annotations:
    toolspan/digest: sha256:b3d9b1a2b00b5d01acddab4d19695c2ded891584b67a688929f7ce230702b532
    toolspan/tools: '1'
  labels:
    app.kubernetes.io/managed-by: toolspan
    toolspan/owner: 5cc6fa61-7be1-47ee-aeb8-f29b5d5f2c21
  name: bot.parcels.toolspan
  ownerReferences:
  - apiVersion: agent.flokoa.ai/v1alpha1
    controller: true
    kind: AgentTool
    name: bot.parcels
    uid: 5cc6fa61-7be1-47ee-aeb8-f29b5d5f2c21
  uid: e8fa27ac-7719-4d79-9d34-98f8c2a5af25
