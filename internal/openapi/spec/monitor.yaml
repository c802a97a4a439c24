paths:
  /api/v1/admin/nodes:
    get:
      tags: [fleet]
      operationId: listNodes
      summary: List the linked agents with their seats, oldest first; those of one node share its name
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
  /api/v1/admin/nodes/{name}/drain:
    parameters:
      - { name: name, in: path, required: true, schema: { type: string } }
    put:
      tags: [fleet]
      operationId: drainNode
      summary: Have a node send its games elsewhere, and take no more
      description: "The drain lasts until it is called off or the node is restarted. Errors: unknown_node (404)."
      responses:
        "202": { description: The node has been told. }
        default: *error
    delete:
      tags: [fleet]
      operationId: undrainNode
      summary: Call a drain off
      description: "Errors: unknown_node (404)."
      responses:
        "202": { description: The node has been told. }
        default: *error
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
      description: The history is kept in memory, and begins anew when another replica takes the lead.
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
      required: [id, name, seats, bytes_per_second, labels, draining]
      properties:
        id: { type: string, description: New each time that the agent starts. }
        name: { type: string }
        seats: { type: array, items: { $ref: "#/components/schemas/SeatState" } }
        bytes_per_second: &rate { type: integer, description: "Picture and sound sent, over the last 10 seconds." }
        labels: { type: object, additionalProperties: { type: string } }
        draining: { type: boolean }
        unsent: { type: integer, description: Saves that it holds and the database does not. }
        disk_failing: { type: boolean, description: "It cannot write to its disk, so some of those are in memory only." }
        load:
          type: object
          description: Absent for an agent too old to tell it.
          required: [cpu, memory_bytes, full]
          properties:
            cpu: { type: number, description: "The share of its cores that games take, from 0 to 1." }
            memory_bytes: { type: integer }
            full: { type: boolean, description: Another game would slow down those that run. }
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
        sound:
          type: object
          description: "Over this connection, while sound is on an RTP track."
          required: [packets_sent, packets_lost, nacks, jitter_ms]
          properties:
            packets_sent: { type: integer }
            packets_lost: { type: integer, description: By the player's reports. }
            nacks: { type: integer, description: Requests to send again. }
            jitter_ms: { type: integer }
    Activity:
      type: object
      required: [time, nodes, draining, line, seats, bytes_per_second, step_seconds, history]
      properties:
        time: { type: string, format: date-time }
        nodes: { type: integer }
        draining: { type: integer, description: How many of the nodes are. }
        line: { type: integer, description: Players who wait for a seat. }
        seats: { type: object, description: How many are in each state., additionalProperties: { type: integer } }
        bytes_per_second: *rate
        step_seconds: { type: integer, description: The length of each point of the history. }
        history:
          type: array
          description: Oldest first.
          items:
            type: object
            required: [time, players, line, bytes_per_second]
            properties:
              time: { type: string, format: date-time }
              players: { type: integer, description: The most who were connected at once. }
              line: { type: integer, description: The most who waited at once. }
              bytes_per_second: { type: integer, description: The mean. }
