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
      summary: Delete one game's files, versions, autosave and slots
      description: Ends the caller's live session of the game. A kept version can bring it all back.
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
      summary: Make an older or a kept version current
      description: "Keeps what it replaces, and ends the caller's live session unless only slots change. Errors: unknown_version (404), too_large (413)."
      requestBody: &choice
        required: true
        content:
          application/json:
            schema:
              type: object
              required: [version]
              properties:
                version: { type: integer, minimum: 1 }
      responses: *details
  /api/v1/me/saves/{game}/decline:
    parameters: [*game]
    post:
      tags: [saves]
      operationId: declineOffer
      summary: Stop offering a kept version, which then lasts 14 days like any other
      description: "Errors: unknown_version (404)."
      requestBody: *choice
      responses: *details
  /api/v1/me/saves/{game}/export:
    parameters: [*game]
    get:
      tags: [saves]
      operationId: exportSaves
      summary: Download the game's own files as a zip
      description: >-
        The game's assets are left out, and named in the sealed entry tilecast-assets.bin.
        Errors: no_saves and unknown_version (404), damaged_save (500), store_unavailable (503).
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
      summary: Replace the game's own files from an export, a zip of a phone's mythroad folder, or a console's save
      description: >-
        Ends the caller's live session. The files and the autosave from before become a kept version.
        Errors: guests_full (403), cut_short (408), too_large (413), bad_zip and no_saves (422), rate_limited (429),
        store_unavailable (503), server_full (507).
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
  /api/v1/node/saves/{player}/{game}:
    parameters:
      - &player { name: player, in: path, required: true, schema: { type: string } }
      - *game
    put:
      tags: [nodes]
      operationId: putProgress
      summary: Store a game's files and its autosave
      requestBody: &message
        required: true
        description: A message of proto/ctlpb/progress.proto, which describes these routes.
        content: &protobuf
          application/protobuf: { schema: *binary }
      responses: &answer
        "200": { description: A message of the same file., content: *protobuf }
        default: *error
  /api/v1/node/saves/{player}/{game}/claim:
    parameters: [*player, *game]
    post:
      tags: [nodes]
      operationId: claimProgress
      summary: Take a lease with a grant, and get what is stored
      requestBody: *message
      responses: *answer
  /api/v1/node/saves/{player}/{game}/check:
    parameters: [*player, *game]
    post:
      tags: [nodes]
      operationId: checkLease
      summary: Ask whether a lease is still the newest
      requestBody: *message
      responses: *answer
  /api/v1/node/saves/{player}/{game}/parts:
    parameters: [*player, *game]
    put:
      tags: [nodes]
      operationId: putPart
      summary: Send a piece of a save that is too large for one request
      requestBody: *message
      responses: *answer
  /api/v1/node/saves/{player}/{game}/kept/{reason}:
    parameters: [*player, *game, { name: reason, in: path, required: true, schema: { type: string, enum: [load, restart] } }]
    put:
      tags: [nodes]
      operationId: putKept
      summary: Keep a game as it is, before a load or a restart
      requestBody: *message
      responses: *answer
  /api/v1/node/saves/{player}/{game}/slots/{slot}:
    parameters: [*player, *game, *slot]
    post:
      tags: [nodes]
      operationId: getSlot
      summary: Get a slot's snapshot
      requestBody: *message
      responses: *answer
    put:
      tags: [nodes]
      operationId: putSlot
      summary: Store a snapshot in a slot
      requestBody: *message
      responses: *answer
components:
  schemas:
    SavesSummary:
      type: object
      required: [game, has_place, offers]
      properties:
        game: { $ref: "#/components/schemas/Game" }
        played_at: { type: string, format: date-time, description: Absent for a game that was never played. }
        has_place: { type: boolean, description: Whether the next session goes on where the player left off. }
        offers: { type: integer, description: How many kept versions the player has yet to be asked about. }
    Saves:
      allOf:
        - $ref: "#/components/schemas/SavesSummary"
        - type: object
          required: [slots, versions, kept]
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
            kept:
              type: array
              description: Progress that was replaced, deleted or came late, newest first.
              items:
                type: object
                required: [version, reason, offered, kept_at, saved_at, has_files, has_place, slots]
                properties:
                  version: { type: integer }
                  reason: { type: string, enum: [load, restart, restore, import, delete, slot, ended, unrestorable, late, guest] }
                  offered: { type: boolean, description: The player should be asked whether to go on from it. }
                  kept_at: { type: string, format: date-time }
                  saved_at: { type: string, format: date-time }
                  expires_at: { type: string, format: date-time, description: Absent while it is offered. }
                  has_files: { type: boolean }
                  has_place: { type: boolean }
                  slots: { type: array, items: { type: integer } }
