paths:
  /api/v1/sessions:
    post:
      tags: [sessions]
      operationId: createSession
      summary: Get a seat, and the ways to it
      description: >-
        A player has one seat, so a second request takes the first one's place. Where guests may play,
        a stranger becomes one. Errors: unknown_game (404), replaced (409), address_full (429),
        no_seat, saves_waiting and unavailable (503), saves_full (507).
      requestBody:
        required: true
        content:
          application/json:
            schema:
              type: object
              required: [game]
              properties:
                game: { type: string }
                offer: { type: string, description: "A WebRTC offer, which needs no candidates. Without it only the WebSocket works." }
                client: { type: string, description: "Any id that tells this page from the player's others." }
                reconnect: { type: boolean, description: "The page asks unaided. It gets 409 `replaced` if another client is using the player's seat." }
                region: { type: string, maxLength: 253, description: "Prefer nodes with this `region` label. The header Tilecast-Region is the default." }
                wait: { type: boolean, description: "Take a place in line if no seat is free. Then `no_seat` has a `position`. Ask again at once: the server holds that request until it has news, 5 seconds at most." }
      responses:
        "201":
          description: The seat waits for 20 seconds.
          content:
            application/json:
              schema: { $ref: "#/components/schemas/Invitation" }
        default: &error { $ref: "#/components/responses/Error" }
  /api/v1/sessions/{session}/candidates:
    parameters:
      - &session { name: session, in: path, required: true, description: The session's secret., schema: { type: string } }
    post:
      tags: [sessions]
      operationId: sendCandidates
      summary: Tell the agent of addresses that were found after the offer
      description: >-
        The agent opens its NAT to those that are public. A session may call this 16 times, with up to 4 KiB.
        Errors: unknown_session (404), too_many_candidates (429).
      requestBody:
        required: true
        content:
          application/json:
            schema:
              type: object
              required: [candidates]
              properties:
                candidates: { type: array, items: { type: string }, description: "ICE candidates, each from \"candidate:\" on." }
      responses:
        "204": { description: Passed on. }
        default: *error
  /api/v1/sessions/{session}/socket:
    parameters: [*session]
    get:
      tags: [sessions]
      operationId: openSessionSocket
      summary: Play over a WebSocket
      description: "Each binary message is a Piece of the play protocol. Errors: unknown_session (404)."
      responses: &upgraded
        "101": { description: The WebSocket is open. }
        default: *error
  /api/v1/node/link:
    get:
      tags: [nodes]
      operationId: openAgentLink
      summary: Offer an agent's seats, over a WebSocket
      description: Each binary message is an Up or a Down of the control protocol.
      responses: *upgraded
  /api/v1/node/relays/{relay}:
    parameters:
      - { name: relay, in: path, required: true, description: The id in a Relay message., schema: { type: string } }
    get:
      tags: [nodes]
      operationId: openAgentSocket
      summary: Join the WebSocket on which a player waits
      description: "Errors: unknown_relay (404)."
      responses: *upgraded
  /api/v1/node/addresses:
    get:
      tags: [nodes]
      operationId: listAgentAddresses
      summary: List where the agents listen, for a TURN server that runs apart
      responses:
        "200":
          description: All that a TURN server may relay to.
          content:
            application/json:
              schema:
                type: object
                required: [addresses]
                properties:
                  addresses: { type: array, items: { type: string, example: "203.0.113.7:8080" } }
        default: *error
components:
  schemas:
    Invitation:
      type: object
      required: [ticket, socket]
      properties:
        ticket: { type: string, description: For the Hello. It works once. }
        socket: { type: string, description: The path of the WebSocket. }
        answer: { type: string, description: The WebRTC answer. Absent if there was no usable offer. }
        candidates: { type: string, description: The path to post candidates to. It comes with an answer. }
        ice_servers:
          type: array
          description: As RTCPeerConnection takes them. The credential opens allocations for ten minutes.
          items:
            type: object
            required: [urls, username, credential]
            properties:
              urls: { type: array, items: { type: string } }
              username: { type: string }
              credential: { type: string }
