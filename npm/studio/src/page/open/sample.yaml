openapi: 3.1.0
info:
  title: Harbor Desk
  version: "1.4"
  description: A made-up help desk. Its server does not exist, so give it a base URL to run a call.
servers:
  - url: https://api.harbor-desk.example/v1
security:
  - token: []
paths:
  /tickets:
    get:
      operationId: listTickets
      tags: [Tickets]
      summary: Lists support tickets, newest first.
      parameters:
        - name: status
          in: query
          description: Only tickets in this state.
          schema: { $ref: "#/components/schemas/Status" }
        - name: customer_id
          in: query
          description: Only this customer's tickets.
          schema: { type: string }
        - { name: cursor, in: query, description: Where the previous page ended., schema: { type: string } }
        - name: limit
          in: query
          description: Tickets on one page.
          schema: { type: integer, maximum: 100, default: 25 }
      responses: &ok
        "200": { description: Done. }
    post:
      operationId: createTicket
      tags: [Tickets]
      summary: Opens a ticket on behalf of a customer.
      requestBody:
        required: true
        content:
          application/json:
            schema:
              type: object
              required: [customer_id, subject]
              properties:
                customer_id: { type: string, description: Who the ticket is for. }
                subject: { type: string, maxLength: 120, description: The problem in one line. }
                priority:
                  { type: string, enum: [low, normal, urgent], description: How soon it needs an answer. }
                channel:
                  { type: string, enum: [email, chat, phone], description: How the customer got in touch. }
      responses: *ok
  /tickets/{ticket_id}:
    parameters:
      - $ref: "#/components/parameters/TicketId"
    get:
      operationId: getTicket
      tags: [Tickets]
      summary: Gets one ticket with its whole conversation.
      responses: *ok
    patch:
      operationId: updateTicket
      tags: [Tickets]
      summary: Changes a ticket's state or assignee.
      requestBody:
        content:
          application/json:
            schema:
              type: object
              properties:
                status: { $ref: "#/components/schemas/Status" }
                assignee: { type: string, format: email, description: The teammate who takes it. }
      responses: *ok
    delete:
      operationId: deleteTicket
      tags: [Tickets]
      summary: Erases a ticket and its replies for good.
      responses: *ok
  /tickets/{ticket_id}/replies:
    post:
      operationId: replyToTicket
      tags: [Tickets]
      summary: Sends a reply to the customer, or adds a private note.
      parameters:
        - $ref: "#/components/parameters/TicketId"
      requestBody:
        required: true
        content:
          application/json:
            schema:
              type: object
              required: [text]
              properties:
                text: { type: string, description: The reply in Markdown. }
                private: { type: boolean, default: false, description: Hides it from the customer. }
      responses: *ok
  /customers/{customer_id}:
    get:
      operationId: getCustomer
      tags: [Customers]
      summary: Gets a customer's profile and plan.
      parameters:
        - { name: customer_id, in: path, required: true, schema: { type: string } }
      responses: *ok
  /customers/{customer_id}/refunds:
    post:
      operationId: createRefund_v2
      tags: [Customers]
      summary: Refunds part or all of a payment.
      parameters:
        - { name: customer_id, in: path, required: true, schema: { type: string } }
      requestBody:
        required: true
        content:
          application/json:
            schema:
              type: object
              required: [payment_id, cents]
              properties:
                payment_id: { type: string, description: The payment to refund. }
                cents: { type: integer, minimum: 1, description: How much to give back. }
      responses: *ok
  /articles:
    get:
      operationId: searchArticles
      tags: [Help center]
      summary: Finds help articles that answer a question.
      parameters:
        - name: q
          in: query
          required: true
          description: The question in everyday words.
          schema: { type: string }
      responses: *ok
components:
  securitySchemes:
    token: { type: http, scheme: bearer }
  parameters:
    TicketId:
      name: ticket_id
      in: path
      required: true
      description: The ticket's number.
      schema: { type: integer }
  schemas:
    Status: { type: string, enum: [open, waiting, solved] }
