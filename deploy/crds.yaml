# One list, so that an Agent's `template` can share the schema of an AgentTool's `spec`.
# Rules that span fields are the operator's, which says what is wrong in the condition `Validated`.
apiVersion: v1
kind: List
items:
  - apiVersion: apiextensions.k8s.io/v1
    kind: CustomResourceDefinition
    metadata:
      name: agenttools.agent.flokoa.ai
    spec:
      group: agent.flokoa.ai
      names: {kind: AgentTool, listKind: AgentToolList, plural: agenttools, singular: agenttool}
      scope: Namespaced
      versions:
        - name: v1alpha1
          served: true
          storage: true
          subresources: {status: {}}
          additionalPrinterColumns:
            - {name: Ready, type: string, jsonPath: '.status.conditions[?(@.type=="Stored")].status'}
            - {name: Tools, type: integer, jsonPath: .status.tools}
            - {name: Reason, type: string, jsonPath: '.status.conditions[?(@.type=="Stored")].reason'}
            - {name: Age, type: date, jsonPath: .metadata.creationTimestamp}
            - name: Message
              type: string
              priority: 1
              jsonPath: '.status.conditions[?(@.type=="Validated")].message'
          schema:
            openAPIV3Schema:
              description: An HTTP API whose operations agents may call as tools.
              type: object
              required: [spec]
              properties:
                spec: &tool
                  type: object
                  required: [type, description]
                  properties:
                    type: {type: string, enum: [openapi]}
                    description:
                      description: What the API is for. It leads the description of each of its tools.
                      type: string
                      minLength: 1
                    openApi:
                      description: Where the API is, as `url` or `serviceRef`, and where its spec is.
                      type: object
                      required: [openApiSchema]
                      properties:
                        url: {type: string, description: Where every call goes.}
                        serviceRef:
                          description: Stands for http://NAME.NAMESPACE.svc.cluster.local:PORT.
                          type: object
                          required: [name]
                          properties:
                            name: {type: string, minLength: 1}
                            namespace: {type: string, description: "By default, this resource's."}
                            port: {type: integer, format: int32, minimum: 1, maximum: 65535}
                            portName: {type: string, description: "One of the Service's ports, in place of `port`."}
                        headers:
                          description: Sent with every call. A credential is refused here.
                          type: object
                          additionalProperties: {type: string}
                        timeoutSeconds:
                          description: For one exchange; 30 if left out.
                          type: integer
                          format: int32
                          minimum: 1
                          maximum: 300
                        openApiSchema:
                          description: Takes exactly one of its fields.
                          type: object
                          properties:
                            endpointPath: {type: string, description: A path below the target to fetch it from.}
                            value:
                              description: The spec itself.
                              type: object
                              x-kubernetes-preserve-unknown-fields: true
                            valueFrom:
                              description: A key of a ConfigMap in this namespace.
                              type: object
                              required: [name, key]
                              properties:
                                name: {type: string}
                                key: {type: string}
                                optional: {type: boolean, description: "If it is missing, there are no tools."}
                    toolspan:
                      description: toolspan's overlays, filters, names, pins, approval and settings for single `tools`, in camelCase.
                      type: object
                      x-kubernetes-preserve-unknown-fields: true
                status:
                  type: object
                  properties:
                    observedGeneration: {type: integer, format: int64}
                    tools: {type: integer, description: How many tools the stored spec gives.}
                    configMap: {type: string, description: Where the spec is stored.}
                    digest: {type: string, description: Of what is stored. Running agents follow it.}
                    conditions:
                      type: array
                      x-kubernetes-list-type: map
                      x-kubernetes-list-map-keys: [type]
                      items:
                        type: object
                        required: [type, status, reason, message, lastTransitionTime]
                        properties:
                          type: {type: string}
                          status: {type: string, enum: ["True", "False", Unknown]}
                          reason: {type: string}
                          message: {type: string}
                          observedGeneration: {type: integer, format: int64}
                          lastTransitionTime: {type: string, format: date-time}
  - apiVersion: apiextensions.k8s.io/v1
    kind: CustomResourceDefinition
    metadata:
      name: agents.agent.flokoa.ai
    spec:
      group: agent.flokoa.ai
      names: {kind: Agent, listKind: AgentList, plural: agents, singular: agent}
      scope: Namespaced
      versions:
        - name: v1alpha1
          served: true
          storage: true
          subresources: {status: {}}
          schema:
            openAPIV3Schema:
              description: A choice of tools. Fields other than `tools` and `toolspan` are kept for whatever runs the agent.
              type: object
              required: [spec]
              properties:
                spec:
                  type: object
                  x-kubernetes-preserve-unknown-fields: true
                  properties:
                    tools:
                      type: array
                      items:
                        description: Takes `toolRef`, or `name` and `template`.
                        type: object
                        properties:
                          name: {type: string, minLength: 1}
                          toolRef:
                            type: object
                            required: [name]
                            properties:
                              name: {type: string, minLength: 1}
                              namespace: {type: string, description: "By default, the Agent's."}
                          template: *tool
                    toolspan:
                      description: Pins that hold for each of its tools that has the argument, and what a caller must have.
                      type: object
                      # Pruned, a misspelt field would leave its arguments to the model without a word.
                      x-kubernetes-preserve-unknown-fields: true
                      properties:
                        pins:
                          description: Arguments fixed to a value, by name or by JSON Pointer inside the body.
                          type: object
                          x-kubernetes-preserve-unknown-fields: true
                        fromContext:
                          description: Arguments fixed to a key of the call's context.
                          type: object
                          additionalProperties: {type: string}
                        requireScopes:
                          description: Scopes that a caller must have, all of them, to see or call its tools.
                          type: array
                          items: {type: string}
                        requireClaims:
                          description: Claims that a caller must have, each with its value, or a list of which any will do.
                          type: object
                          x-kubernetes-preserve-unknown-fields: true
                status:
                  type: object
                  x-kubernetes-preserve-unknown-fields: true
