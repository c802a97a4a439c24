paths:
  /api/v1/admin/nodes:
    get:
      tags: [fleet]
      operationId: listNodes
      summary: List the linked nodes with their seats, oldest first
      parameters:
        - &page { name: page, in: query, schema: { type: integer, minimum: 1 } }
      responses:
        "200":
          description: Up to 100 nodes.
          content:
            application/json:
              schema:
                type: object
                required: [nodes, total]
                properties:
                  nodes: { type: array, items: { $ref: "#/components/schemas/LinkedNode" } }
                  total: { type: integer }
                  next_page: { type: integer }
        default: &error { $ref: "#/components/responses/Error" }
  /api/v1/admin/sessions:
    get:
      tags: [fleet]
      operationId: listLiveSessions
      summary: List the seats in use, by node and seat
      parameters: [*page]
      responses:
        "200":
          description: Up to 100 sessions.
          content:
            application/json:
              schema:
                type: object
                required: [sessions, total]
                properties:
                  sessions: { type: array, items: { $ref: "#/components/schemas/LiveSession" } }
                  total: { type: integer }
                  next_page: { type: integer }
        default: *error
  /api/v1/admin/sessions/{player}:
    delete:
      tags: [fleet]
      operationId: endLiveSession
      summary: Store a player's game, and end it
      description: "Errors: unknown_session (404)."
      parameters:
        - { name: player, in: path, required: true, schema: { type: string } }
      responses:
        "202": { description: The node has been told. }
        default: *error
  /api/v1/admin/activity:
    get:
      tags: [fleet]
      operationId: getActivity
      summary: Get the fleet's totals, and the history of players and traffic
      description: The history is kept in memory, and begins anew with the server.
      parameters:
        - { name: minutes, in: query, schema: { type: integer, minimum: 1, maximum: 1440, default: 60 } }
      responses:
        "200":
          description: The activity.
          content:
            application/json:
              schema: { $ref: "#/components/schemas/Activity" }
        default: *error
components:
  schemas:
    SeatState:
      type: string
      description: idle, waiting (for the player to connect), busy, or held (until the player returns).
    LinkedNode:
      type: object
      required: [id, name, seats, bytes_per_second]
      properties:
        id: { type: string, description: New each time that the node starts. }
        name: { type: string }
        seats: { type: array, items: { $ref: "#/components/schemas/SeatState" } }
        bytes_per_second: &rate { type: integer, description: "Picture and sound sent, over the last 10 seconds." }
    LiveSession:
      type: object
      required: [player, player_name, game, game_title, node, node_name, seat, state, since, round_trip_ms, bytes_per_second]
      properties:
        player: { type: string, description: A player has at most one session. }
        player_name: { type: string, description: Empty for a guest. }
        game: { type: string }
        game_title: { type: string, description: Empty for a game that has been deleted. }
        node: { type: string }
        node_name: { type: string }
        seat: { type: integer, description: From 0. }
        state: { $ref: "#/components/schemas/SeatState" }
        since: { type: string, format: date-time, description: When the seat came into its state. }
        path: { type: string, description: "While busy: direct, relay or websocket." }
        round_trip_ms: { type: integer }
        bytes_per_second: *rate
    Activity:
      type: object
      required: [time, nodes, seats, bytes_per_second, step_seconds, history]
      properties:
        time: { type: string, format: date-time }
        nodes: { type: integer }
        seats: { type: object, description: How many are in each state., additionalProperties: { type: integer } }
        bytes_per_second: *rate
        step_seconds: { type: integer, description: The length of each point of the history. }
        history:
          type: array
          description: Oldest first.
          items:
            type: object
            required: [time, players, bytes_per_second]
            properties:
              time: { type: string, format: date-time }
              players: { type: integer, description: The most who were connected at once. }
              bytes_per_second: { type: integer, description: The mean. }
