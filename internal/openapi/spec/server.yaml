openapi: 3.0.3
info:
  title: tilecast
  version: "1"
  description: >-
    Routes below /api/v1/admin, and /metrics, need an operator's token or login. Those below /api/v1/node need a node's token.
    Lists come 100 a page. Every failure has the shape of Error.
  license: { name: Apache-2.0 }
security:
  - token: []
  - login: []
paths:
  /livez:
    get:
      tags: [server]
      operationId: getLiveness
      summary: Say that the process serves
      security: []
      responses:
        "200": { description: It does. }
        default: &error { $ref: "#/components/responses/Error" }
  /healthz:
    get:
      tags: [server]
      operationId: getHealth
      summary: Say whether players can play and save
      description: "Errors: unavailable (503)."
      security: []
      responses:
        "200": { description: "The database takes writes, and some node is linked and not draining. It may be full." }
        default: *error
  /metrics:
    get:
      tags: [server]
      operationId: getMetrics
      summary: Get the Prometheus metrics
      responses:
        "200":
          description: The metrics.
          content:
            text/plain: { schema: { type: string } }
        default: *error
  /api/v1/openapi.json:
    get:
      tags: [server]
      operationId: getOpenAPI
      summary: Get this document
      security: []
      responses:
        "200":
          description: The document.
          content:
            application/json: { schema: { type: object } }
        default: *error
components:
  securitySchemes:
    token: { type: http, scheme: bearer }
    login: { type: apiKey, in: cookie, name: tilecast, description: "Set by logging in. Over HTTPS its name is __Host-tilecast." }
  responses:
    Error:
      description: A failure. Any path below /api may give unknown_route (404) or bad_method (405).
      content:
        application/json:
          schema: { $ref: "#/components/schemas/Error" }
  schemas:
    Error:
      type: object
      required: [error]
      properties:
        error:
          type: object
          required: [code, message]
          properties:
            code: { type: string, description: For programs. It never changes. }
            message: { type: string, description: "For people, in English." }
            position: { type: integer, description: "With no_seat: the caller's place in line, from 1." }
