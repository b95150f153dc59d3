overlay: 1.1.0
info:
  title: A notebook's content is a mapping
  version: "1"
actions:
  - description: The spec allows only a string, which the server refuses for a notebook.
    target: $.paths['/api/contents/{path}'].put.parameters[?@.in == 'body'].schema.properties.content.type
    remove: true
  - target: $.paths['/api/contents/{path}'].put
    update:
      operationId: save_file
