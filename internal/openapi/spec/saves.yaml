paths:
  /api/v1/me/saves:
    get:
      tags: [saves]
      operationId: listSaves
      summary: List the games that the caller has played, the most recent first
      parameters:
        - { name: page, in: query, schema: { type: integer, minimum: 1 } }
      responses:
        "200":
          description: One page.
          content:
            application/json:
              schema:
                type: object
                required: [saves, total]
                properties:
                  saves: { type: array, items: { $ref: "#/components/schemas/SavesSummary" } }
                  total: { type: integer }
                  next_page: { type: integer, description: Absent from the last page. }
        default: &error { $ref: "#/components/responses/Error" }
  /api/v1/me/saves/{game}:
    parameters:
      - &game { name: game, in: path, required: true, schema: { type: string } }
    get:
      tags: [saves]
      operationId: getSaves
      summary: List one game's slots and versions
      description: "Both are empty for a game that the caller has not played. Errors: unknown_game (404)."
      responses: &details
        "200":
          description: What is stored.
          content:
            application/json:
              schema: { $ref: "#/components/schemas/Saves" }
        default: *error
    delete:
      tags: [saves]
      operationId: deleteSaves
      summary: Delete one game's files, versions, place and slots
      description: Ends the caller's live visit to the game.
      responses: &done
        "204": { description: Done. }
        default: *error
  /api/v1/me/saves/{game}/slots/{slot}:
    parameters:
      - *game
      - &slot { name: slot, in: path, required: true, schema: { type: integer, minimum: 1, maximum: 3 } }
    delete:
      tags: [saves]
      operationId: emptySlot
      summary: Empty a slot
      responses: *done
  /api/v1/me/saves/{game}/restore:
    parameters: [*game]
    post:
      tags: [saves]
      operationId: restoreSaves
      summary: Make an older version of the game's files current
      description: "Ends the caller's live visit, and forgets their place. Errors: unknown_version (404)."
      requestBody:
        required: true
        content:
          application/json:
            schema:
              type: object
              required: [version]
              properties:
                version: { type: integer, minimum: 1 }
      responses: *details
  /api/v1/me/saves/{game}/export:
    parameters: [*game]
    get:
      tags: [saves]
      operationId: exportSaves
      summary: Download the game's own files as a zip
      description: "Errors: no_saves and unknown_version (404)."
      parameters:
        - { name: version, in: query, schema: { type: integer, minimum: 1 }, description: The default is the current one. }
      responses:
        "200":
          description: The zip.
          content:
            application/zip: { schema: &binary { type: string, format: binary } }
        default: *error
  /api/v1/me/saves/{game}/import:
    parameters: [*game]
    post:
      tags: [saves]
      operationId: importSaves
      summary: Replace the game's own files from an export, or from a zip of a phone's mythroad folder
      description: >-
        Ends the caller's live visit, and forgets their place. The files from before stay as an older version.
        Errors: too_large (413), bad_zip and no_saves (422), rate_limited (429).
      requestBody:
        required: true
        content:
          multipart/form-data:
            schema:
              type: object
              required: [file]
              properties:
                file: *binary
      responses:
        "200":
          description: What was taken.
          content:
            application/json:
              schema:
                type: object
                required: [taken, skipped, skipped_count]
                properties:
                  taken:
                    type: array
                    items:
                      type: object
                      required: [name, bytes]
                      properties:
                        name: { type: string }
                        bytes: { type: integer }
                  skipped: { type: array, items: { type: string }, description: The first 100 of the zip's other files. }
                  skipped_count: { type: integer }
        default: *error
  /api/v1/node/progress/{player}/{game}:
    parameters:
      - &player { name: player, in: path, required: true, schema: { type: string } }
      - *game
    put:
      tags: [nodes]
      operationId: putProgress
      summary: Store a game's files and the player's place, in place of both
      description: "A sequence that comes late is acknowledged and ignored. Errors: void_lease (409), too_large (413)."
      requestBody: &progressBody
        required: true
        description: A tilecast.ctl.v1.Progress.
        content: &progress
          application/protobuf: { schema: *binary }
      responses: *done
  /api/v1/node/progress/{player}/{game}/claim:
    parameters: [*player, *game]
    post:
      tags: [nodes]
      operationId: claimProgress
      summary: Take a new lease, which voids the older ones, and get what is stored
      responses: &stored
        "200": { description: A tilecast.ctl.v1.Progress., content: *progress }
        default: *error
  /api/v1/node/progress/{player}/{game}/check:
    parameters: [*player, *game]
    post:
      tags: [nodes]
      operationId: checkLease
      summary: Ask whether a lease still holds
      description: "Errors: void_lease (409)."
      requestBody: *progressBody
      responses:
        "204": { description: It holds. }
        default: *error
  /api/v1/node/progress/{player}/{game}/slots/{slot}:
    parameters: [*player, *game, *slot]
    get:
      tags: [nodes]
      operationId: getSlot
      summary: Get a slot's snapshot
      description: "Errors: empty_slot (404)."
      responses: *stored
    put:
      tags: [nodes]
      operationId: putSlot
      summary: Store a snapshot in a slot
      description: "Errors: void_lease (409), too_large (413)."
      requestBody: *progressBody
      responses: *done
components:
  schemas:
    SavesSummary:
      type: object
      required: [game, has_place]
      properties:
        game: { $ref: "#/components/schemas/Game" }
        played_at: { type: string, format: date-time, description: Absent for a game that was never played. }
        has_place: { type: boolean, description: Whether the next visit goes on where the player left off. }
    Saves:
      allOf:
        - $ref: "#/components/schemas/SavesSummary"
        - type: object
          required: [slots, versions]
          properties:
            slots:
              type: array
              description: Those that are not empty.
              items:
                type: object
                required: [slot, saved_at]
                properties:
                  slot: { type: integer }
                  saved_at: { type: string, format: date-time }
            versions:
              type: array
              description: Newest first. The first is the current one.
              items:
                type: object
                required: [version, saved_at, origin, files, bytes]
                properties:
                  version: { type: integer }
                  saved_at: { type: string, format: date-time }
                  origin: { type: string, enum: [played, imported, restored] }
                  files: { type: integer }
                  bytes: { type: integer }
