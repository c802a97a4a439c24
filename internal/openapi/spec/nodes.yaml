paths:
  /api/v1/node/assigned:
    post:
      tags: [fleet]
      operationId: pollAssigned
      summary: Get what has changed in a node's list of games
      description: The list is cut into 64 parts, by the FNV-1a hash of each game's id. The answer has those whose sums differ from the node's.
      requestBody:
        required: true
        content:
          application/json:
            schema:
              type: object
              required: [node]
              properties:
                node: { type: string }
                labels: &labels { type: object, additionalProperties: { type: string } }
                have: &have { type: array, items: { type: integer }, description: "The sum of each part, as it was last given; 0 for an empty one." }
      responses:
        "200":
          description: The parts that differ.
          content:
            application/json:
              schema:
                type: object
                required: [parts]
                properties:
                  parts:
                    type: array
                    items:
                      type: object
                      required: [number, sum, games]
                      properties:
                        number: { type: integer }
                        sum: { type: integer, description: "64 bits, unsigned." }
                        games: { type: object, description: The digest of each game's current version., additionalProperties: { type: string } }
        default: &error { $ref: "#/components/responses/Error" }
  /api/v1/node/reports/{name}:
    put:
      tags: [fleet]
      operationId: putReport
      summary: Say how a node is doing
      parameters:
        - &name { name: name, in: path, required: true, schema: { type: string } }
      requestBody:
        required: true
        content:
          application/json:
            schema:
              allOf:
                - $ref: "#/components/schemas/NodeSummary"
                - type: object
                  properties:
                    have: *have
                    pending: &texts { type: array, items: { type: string } }
                    bad: *texts
                    instance: { type: string, description: "Random, and new each time that the node starts." }
                    stopped: { type: boolean, description: "The node has stopped, and is to be forgotten." }
      responses:
        "204": { description: It is kept for a minute. }
        default: *error
  /api/v1/admin/reports:
    get:
      tags: [fleet]
      operationId: listReports
      summary: List what each node manager has said in the last minute, by name
      parameters:
        - &page { name: page, in: query, schema: { type: integer, minimum: 1 } }
      responses:
        "200":
          description: Up to 100 reports.
          content:
            application/json:
              schema:
                type: object
                required: [reports, total]
                properties:
                  reports:
                    type: array
                    items:
                      allOf:
                        - $ref: "#/components/schemas/NodeSummary"
                        - type: object
                          required: [name, seen_at]
                          properties:
                            name: { type: string }
                            seen_at: { type: string, format: date-time }
                  total: { type: integer }
                  next_page: { type: integer }
        default: *error
  /api/v1/admin/reports/{name}/packages:
    get:
      tags: [fleet]
      operationId: listNodePackages
      summary: List the games that are assigned to a node, with the state of each one's current version there
      description: "Errors: unknown_node (404)."
      parameters: [*name, *page]
      responses:
        "200":
          description: Up to 100 packages, by game id.
          content:
            application/json:
              schema:
                type: object
                required: [packages, total]
                properties:
                  packages:
                    type: array
                    items:
                      type: object
                      required: [game, title, version, package, state]
                      properties:
                        game: { type: string }
                        title: { type: string }
                        version: { type: integer }
                        package: { type: string }
                        state: { type: string, description: "ready, bad, or pending (until the node confirms either)." }
                        serving: &serving { type: string, description: "The digest of the version that plays in place of a bad one, if any." }
                        error: { type: string }
                  total: { type: integer }
                  next_page: { type: integer }
        default: *error
  /api/v1/admin/assignments:
    get:
      tags: [fleet]
      operationId: listAssignments
      summary: List the games that do not go to all nodes
      parameters: [*page]
      responses:
        "200":
          description: Up to 100 assignments.
          content:
            application/json:
              schema:
                type: object
                required: [assignments, total]
                properties:
                  assignments: { type: array, items: { $ref: "#/components/schemas/Assignment" } }
                  total: { type: integer }
                  next_page: { type: integer }
        default: *error
  /api/v1/admin/games/{id}/assignment:
    parameters:
      - { name: id, in: path, required: true, schema: { type: string } }
    get:
      tags: [fleet]
      operationId: getAssignment
      summary: Get the nodes to which a game goes
      description: "Errors: unknown_game (404)."
      responses:
        "200": &assignment
          description: The assignment.
          content:
            application/json:
              schema: { $ref: "#/components/schemas/Assignment" }
        default: *error
    put:
      tags: [fleet]
      operationId: assignGame
      summary: Choose the nodes to which a game goes
      description: "Send all, or the lists; empty ones mean no node. Running games go on. Errors: bad_request (400), unknown_game (404)."
      requestBody:
        required: true
        content:
          application/json:
            schema:
              type: object
              properties:
                all: { type: boolean }
                nodes: *texts
                labels: *texts
      responses:
        "200": *assignment
        default: *error
components:
  schemas:
    Assignment:
      type: object
      description: A node has the game if it is named, or has any of the labels.
      required: [game, title, all, nodes, labels]
      properties:
        game: { type: string }
        title: { type: string }
        all: { type: boolean }
        nodes: *texts
        labels: { type: array, items: { type: string, example: region=eu } }
    NodeSummary:
      type: object
      required: [labels, seats, in_use, draining, cpu, memory_bytes, restarts, agents, packages, problems]
      properties:
        labels: *labels
        seats: { type: integer }
        in_use: { type: integer }
        draining: { type: boolean }
        unsent: { type: integer, description: Saves that it holds and the database does not. }
        disk_failing: { type: boolean, description: "It cannot write to its disk, so some of those are in memory only." }
        cpu: { type: number, description: "The share of its cores that its agents and their children use, from 0 to 1." }
        memory_bytes: { type: integer }
        restarts: { type: integer, description: "Of its agents, since the node started." }
        agents:
          type: array
          items:
            type: object
            required: [state, pid, seats, in_use, restarts]
            properties:
              kind: { type: string, description: Absent for the ordinary agent. }
              state: { type: string, description: "starting, running or restarting." }
              pid: { type: integer }
              seats: { type: integer }
              in_use: { type: integer }
              restarts: { type: integer }
              last_failure: { type: string }
        packages:
          type: object
          required: [ready, pending, bad]
          properties:
            ready: { type: integer }
            pending: { type: integer }
            bad: { type: integer }
        problems:
          type: array
          description: The first 100.
          items:
            type: object
            required: [error]
            properties:
              game: { type: string, description: Absent where the problem is the node's own. }
              package: { type: string }
              serving: *serving
              error: { type: string }
