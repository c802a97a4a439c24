paths:
  /api/v1/games:
    get:
      tags: [games]
      operationId: listGames
      summary: List the published games
      description: Bundled games come first, then those with an order, then the rest by title. Needs no login where guests may play.
      security: []
      parameters:
        - &page { name: page, in: query, schema: { type: integer, minimum: 1 }, description: 100 games a page. }
        - &q
          name: q
          in: query
          schema: { type: string, maxLength: 200 }
          description: Up to 10 words, each found in the title, vendor, description or tags. Case, width and accents are ignored.
        - &tag { name: tag, in: query, schema: { type: string }, description: A whole tag. It may be repeated. }
        - &ids { name: ids, in: query, schema: { type: string }, description: "Up to 100 ids, with commas between." }
      responses:
        "200":
          description: One page.
          content:
            application/json:
              schema:
                type: object
                required: [games, total]
                properties:
                  games: { type: array, items: { $ref: "#/components/schemas/Game" } }
                  total: { type: integer }
                  next_page: &next { type: integer, description: Absent from the last page. }
        default: &error { $ref: "#/components/responses/Error" }
  /api/v1/games/{id}:
    parameters: &id
      - { name: id, in: path, required: true, schema: { type: string } }
    get:
      tags: [games]
      operationId: getGame
      summary: Describe a published game
      description: "Errors: unknown_game (404, also for a hidden one)."
      security: []
      responses:
        "200":
          description: The game.
          content:
            application/json:
              schema: { $ref: "#/components/schemas/Game" }
        default: *error
  /api/v1/games/{id}/cover:
    parameters: *id
    get:
      tags: [games]
      operationId: getCover
      summary: Get a published game's cover
      description: "Errors: unknown_game and no_cover (404)."
      security: []
      parameters:
        - &v { name: v, in: query, schema: { type: string }, description: "As in the game's cover. With it, the picture may be cached for ever." }
      responses: &picture
        "200":
          description: The picture.
          content:
            image/png: { schema: &binary { type: string, format: binary } }
            image/jpeg: { schema: *binary }
        "304": { description: It has not changed. }
        default: *error
  /api/v1/tags:
    get:
      tags: [games]
      operationId: listTags
      summary: List the tags of published games, the commonest first
      security: []
      responses:
        "200":
          description: Every tag.
          content:
            application/json:
              schema:
                type: object
                required: [tags]
                properties:
                  tags:
                    type: array
                    items:
                      type: object
                      required: [name, games]
                      properties:
                        name: { type: string }
                        games: { type: integer }
        default: *error
  /api/v1/node/packages/{digest}:
    get:
      tags: [nodes]
      operationId: downloadPackage
      summary: Download a deployment package
      description: "Any version of a game that is assigned to the node. Takes Range and If-Range. Errors: not_assigned and wrong_node (403), unknown_package (404), store_unavailable (503)."
      parameters:
        - { name: digest, in: path, required: true, schema: { type: string }, description: SHA-256 of the body in hex. }
        - { name: node, in: query, schema: { type: string }, description: "The node's name. With neither this nor a label, only games for all nodes are given." }
        - { name: label, in: query, schema: { type: array, items: { type: string } }, description: Each of its labels as KEY=VALUE. }
      responses:
        "200":
          description: The package.
          content: &package
            application/octet-stream: { schema: *binary }
        "206": { description: The range., content: *package }
        default: *error
  /api/v1/admin/games:
    get:
      tags: [games]
      operationId: adminListGames
      summary: List every game, hidden ones too
      parameters:
        - *page
        - *q
        - *tag
        - *ids
        - { name: published, in: query, schema: { type: boolean } }
        - { name: deleted, in: query, description: Lists the deleted games in place of the others., schema: { type: boolean } }
        - { name: verdict, in: query, schema: { type: string } }
      responses:
        "200":
          description: One page.
          content:
            application/json:
              schema:
                type: object
                required: [games, total]
                properties:
                  games: { type: array, items: { $ref: "#/components/schemas/AdminGame" } }
                  total: { type: integer }
                  next_page: *next
        default: *error
    post:
      tags: [games]
      operationId: addGame
      summary: Upload a game, try it, and publish it
      description: >-
        The file is a .mrp, a ROM, an APK or a zip of one game, of up to 64 MiB. A known main file with other resources or
        parameters becomes a new version of its game. A deleted game comes back, with its saves.
        Errors: bad_request (400), too_large (413), bad_package (422), store_unavailable (503).
      requestBody: &file
        required: true
        content:
          multipart/form-data:
            schema:
              type: object
              required: [file]
              properties:
                file: *binary
      responses:
        "201": &uploaded
          description: The game, with its verdict.
          content: &uploadedContent
            application/json:
              schema: { $ref: "#/components/schemas/UploadedGame" }
        "200": { description: "A duplicate, which changed nothing.", content: *uploadedContent }
        default: *error
  /api/v1/admin/games/{id}:
    parameters: *id
    get:
      tags: [games]
      operationId: adminGetGame
      summary: Describe any game
      responses: &game
        "200":
          description: The game.
          content:
            application/json:
              schema: { $ref: "#/components/schemas/AdminGame" }
        default: *error
    patch:
      tags: [games]
      operationId: editGame
      summary: Change the fields that the body names
      description: >-
        Settings are replaced as a whole, and other settings make a new version.
        Errors: bad_request (400), conflict (409), bad_package (422, for settings out of range).
      requestBody:
        required: true
        content:
          application/json:
            schema:
              type: object
              additionalProperties: false
              properties:
                title: { type: string, minLength: 1, maxLength: 200 }
                vendor: { type: string, maxLength: 200 }
                description: { type: string, maxLength: 4000 }
                tags: { type: array, maxItems: 20, items: { type: string, maxLength: 40 } }
                published: { type: boolean }
                order: &order { type: integer, minimum: 0, maximum: 1000000000, description: "From 1, lowest first. 0 is none, and comes last." }
                settings: { $ref: "#/components/schemas/GameSettings" }
      responses: *game
    delete:
      tags: [games]
      operationId: deleteGame
      summary: Delete a game, and end its live sessions
      description: "Its versions and every player's saves of it go after 30 days. Errors: bundled (409)."
      responses:
        "204": { description: Done. }
        default: *error
  /api/v1/admin/games/{id}/restore:
    parameters: *id
    post:
      tags: [games]
      operationId: restoreGame
      summary: Bring a deleted game back as it was, with its saves
      description: "Errors: not_deleted (409)."
      responses: *game
  /api/v1/admin/games/{id}/cover:
    parameters: *id
    get:
      tags: [games]
      operationId: adminGetCover
      summary: Get any game's cover
      parameters: [*v]
      responses: *picture
    put:
      tags: [games]
      operationId: setCover
      summary: Upload a cover
      description: >-
        PNG, JPEG, GIF or WebP, of up to 8 MiB, 16 megapixels and 16,384 pixels a side.
        It is encoded anew, at most 640 pixels a side.
        Errors: too_large (413), bad_cover (422).
      requestBody: *file
      responses: *game
    delete:
      tags: [games]
      operationId: deleteCover
      summary: Go back to the cover from the game's trial
      responses: *game
  /api/v1/admin/games/{id}/versions:
    parameters: *id
    get:
      tags: [games]
      operationId: listGameVersions
      summary: List a game's versions, newest first
      parameters: [*page]
      responses:
        "200":
          description: One page.
          content:
            application/json:
              schema:
                type: object
                required: [current, versions, total]
                properties:
                  current: { type: integer, description: The version in which new visits begin. }
                  versions: { type: array, items: { $ref: "#/components/schemas/GameVersion" } }
                  total: { type: integer }
                  next_page: *next
        default: *error
    post:
      tags: [games]
      operationId: addGameVersion
      summary: Upload a version, and make it current
      description: The file and the errors are those of adding a game. Without settings of its own, it keeps the game's.
      requestBody: *file
      responses:
        "201": *uploaded
        "200": { description: "The game had this version already, and is now at it.", content: *uploadedContent }
        default: *error
  /api/v1/admin/games/{id}/rollback:
    parameters: *id
    post:
      tags: [games]
      operationId: rollBackGame
      summary: Make another version current
      description: "Running games and snapshots stay on theirs. Errors: unknown_version (404)."
      requestBody:
        content:
          application/json:
            schema:
              type: object
              additionalProperties: false
              properties:
                version: { type: integer, description: The default is the one before the current. }
      responses: *game
components:
  schemas:
    Game:
      type: object
      required: [id, title, vendor, description, tags, bundled]
      properties:
        id: { type: string, description: Stable and safe in a URL. }
        title: { type: string }
        vendor: { type: string }
        description: { type: string }
        tags: { type: array, items: { type: string } }
        cover: { type: string, description: The path of its picture. Absent until it has one. }
        bundled: { type: boolean, description: Whether it comes with tilecast. }
        kind: { type: string, description: "What runs its current version: mrp, nes, gb, gba, android or program. More may come." }
    GameSettings:
      type: object
      description: A setting that is absent has its default.
      additionalProperties: false
      properties:
        timer_floor_ms: { type: integer, description: "The least delay of the game's timer, up to 1000. The default is 30." }
        heap_kb: { type: integer, description: "The game's memory, from 256 to 16384. The default is 2048." }
        date: { type: string, description: "The game's calendar at boot. The default is 2011-01-01." }
        screen: { type: string, description: "240x320, which is the default, 176x220, 320x240 or 320x480." }
        play_area:
          type: object
          description: Where play happens. Scenes that change the picture outside it are skipped.
          required: [width, height]
          properties:
            "x": { type: integer }
            "y": { type: integer }
            width: { type: integer }
            height: { type: integer }
        program: { type: string, description: The alias of the outside program that plays the game. Each node says what it stands for. }
        options:
          type: object
          description: For a console's core, a program or an Android app. Numbers and truth values are taken as texts.
          additionalProperties: true
        activity: { type: string, description: The activity that starts an Android app. }
        remove_apps: { type: array, items: { type: string }, description: System apps to remove from an Android device. }
    GameVersion:
      type: object
      required: [version, package, bytes, resources, settings, created_at]
      properties:
        version: { type: integer, description: From 1. }
        package: { type: string, description: The digest of its deployment package. }
        bytes: { type: integer }
        resources: { type: integer, description: The number of files besides the main one. }
        settings: { $ref: "#/components/schemas/GameSettings" }
        verdict:
          type: string
          description: As from tilecast check, such as plays, few-changes, asks-for-payment, fault or not-tried. Absent until its trial.
        reason: { type: string }
        created_at: { type: string, format: date-time }
    AdminGame:
      description: A game with its current version. Here created_at is the game's.
      allOf:
        - $ref: "#/components/schemas/Game"
        - $ref: "#/components/schemas/GameVersion"
        - type: object
          required: [published, order, cover_uploaded, updated_at]
          properties:
            published: { type: boolean }
            order: *order
            cover_uploaded: { type: boolean }
            purge_at: { type: string, format: date-time, description: When a deleted game goes for good. Absent for any other. }
            updated_at: { type: string, format: date-time }
    UploadedGame:
      allOf:
        - $ref: "#/components/schemas/AdminGame"
        - type: object
          required: [duplicate]
          properties:
            duplicate: { type: boolean }
            notes: { type: array, items: { type: string }, description: Files of a zip that may not have been taken as they were meant. }
