paths:
  /api/v1/me:
    get:
      tags: [accounts]
      operationId: getMe
      summary: Say who is calling, and which ways in are open
      description: Never answers 401.
      security: []
      responses:
        "200": &me
          description: The caller.
          content:
            application/json:
              schema: { $ref: "#/components/schemas/Me" }
        default: &error { $ref: "#/components/responses/Error" }
  /api/v1/signup:
    post:
      tags: [accounts]
      operationId: signUp
      summary: Make an account and log in
      description: >-
        A guest keeps their id, and so their saves and preferences.
        Errors: signup_closed (403), bad_name and bad_password (400), name_taken (409), rate_limited (429), busy (503).
      security: []
      requestBody: &credentials
        required: true
        content:
          application/json:
            schema: { $ref: "#/components/schemas/Credentials" }
      responses:
        "201": *me
        default: *error
  /api/v1/login:
    post:
      tags: [accounts]
      operationId: logIn
      summary: Log in, and get the cookie
      description: >-
        A guest brings their progress and preferences along, and their live game ends.
        Errors: wrong_password (401, also for an unknown name), disabled (403), rate_limited (429), busy (503).
      security: []
      requestBody: *credentials
      responses:
        "200": *me
        default: *error
  /api/v1/logout:
    post:
      tags: [accounts]
      operationId: logOut
      summary: End this browser's login, and the live game that it started
      description: >-
        Needs no body. It also clears the cookie of a login that has ended, which every player's route answers with login_ended (401).
        Errors: guest_has_progress (409), since a guest could never come back to it.
      security: []
      responses:
        "204": &done { description: Done. }
        default: *error
  /api/v1/setup:
    post:
      tags: [accounts]
      operationId: setUp
      summary: Make the first operator, and log in
      description: >-
        The code is in the link /admin#setup=CODE, which the server prints at each start while there is no operator.
        Errors: bad_setup_code (403), and those of sign-up.
      security: []
      requestBody:
        required: true
        content:
          application/json:
            schema:
              type: object
              required: [code, name, password]
              properties:
                code: { type: string }
                name: { type: string }
                password: { type: string }
      responses:
        "201": *me
        default: *error
  /api/v1/me/password:
    post:
      tags: [accounts]
      operationId: changePassword
      summary: Change the password, and end every other login and its live game
      description: "Errors: wrong_password (403), bad_password (400), guest (409)."
      requestBody:
        required: true
        content:
          application/json:
            schema:
              type: object
              required: [password, new_password]
              properties:
                password: { type: string, description: The present password. }
                new_password: { type: string }
      responses:
        "204": *done
        default: *error
  /api/v1/me/delete:
    post:
      tags: [accounts]
      operationId: deleteMe
      summary: Delete the account with its saves, and end its game
      description: "Errors: wrong_password (403), last_operator (409)."
      requestBody:
        required: true
        content:
          application/json:
            schema:
              type: object
              properties:
                password: { type: string, description: A guest has none. }
      responses:
        "204": *done
        default: *error
  /api/v1/me/preferences:
    get:
      tags: [accounts]
      operationId: listPreferences
      summary: Get every preference
      description: "A stranger has none. Errors: login_ended (401)."
      security: []
      responses:
        "200":
          description: The values by key.
          content:
            application/json:
              schema:
                type: object
                required: [preferences]
                properties:
                  preferences: { type: object, additionalProperties: true }
        default: *error
  /api/v1/me/preferences/{key}:
    parameters:
      - name: key
        in: path
        required: true
        schema: { type: string, pattern: "^[A-Za-z0-9._:-]{1,128}$" }
    put:
      tags: [accounts]
      operationId: setPreference
      summary: Store any JSON value of up to 16 KiB
      description: >-
        A stranger becomes a guest, where guests may play.
        An account holds 500 keys and 256 KiB; past that the error is too_many_preferences (409).
      requestBody:
        required: true
        content:
          application/json:
            schema: {}
      responses:
        "204": *done
        default: *error
    delete:
      tags: [accounts]
      operationId: deletePreference
      summary: Forget a preference, if it is set
      responses:
        "204": *done
        default: *error
  /api/v1/admin/users:
    get:
      tags: [users]
      operationId: listUsers
      summary: List accounts, newest first
      parameters:
        - &page { name: page, in: query, schema: { type: integer, minimum: 1 } }
        - { name: q, in: query, description: "Part of a name in any case, or a whole id.", schema: { type: string } }
        - name: role
          in: query
          description: Without it, guests are left out.
          schema: { type: string, enum: [guest, player, operator] }
      responses:
        "200":
          description: Up to 100 accounts.
          content:
            application/json:
              schema:
                type: object
                required: [users, total]
                properties:
                  users: { type: array, items: { $ref: "#/components/schemas/User" } }
                  total: { type: integer }
                  next_page: { type: integer }
        default: *error
    post:
      tags: [users]
      operationId: createUser
      summary: Make an account, even while sign-up is closed
      requestBody:
        required: true
        content:
          application/json:
            schema:
              type: object
              required: [name]
              properties:
                name: { type: string }
                password: { type: string, description: "Without it, the server makes one and shows it once." }
                role: { type: string, enum: [player, operator], default: player }
      responses:
        "201": &user
          description: The account.
          content:
            application/json:
              schema: { $ref: "#/components/schemas/User" }
        default: *error
  /api/v1/admin/users/{id}:
    parameters:
      - &id { name: id, in: path, required: true, schema: { type: string } }
    get:
      tags: [users]
      operationId: getUser
      summary: Get an account
      responses:
        "200": *user
        default: *error
    patch:
      tags: [users]
      operationId: editUser
      summary: Rename, disable or enable an account, or change its role
      description: >-
        Disabling ends the live game and shuts out every login.
        Errors: last_operator, name_taken and guest (409; a guest has no name or role to change).
      requestBody:
        required: true
        content:
          application/json:
            schema:
              type: object
              properties:
                name: { type: string }
                role: { type: string, enum: [player, operator] }
                disabled: { type: boolean }
      responses:
        "200": *user
        default: *error
    delete:
      tags: [users]
      operationId: deleteUser
      summary: Delete an account with its saves, and end its game
      responses:
        "204": *done
        default: *error
  /api/v1/admin/users/{id}/password:
    parameters:
      - *id
    post:
      tags: [users]
      operationId: resetPassword
      summary: Set a new password, and end the account's other logins
      requestBody:
        required: true
        content:
          application/json:
            schema:
              type: object
              properties:
                password: { type: string, description: "Without it, the server makes one and shows it once." }
      responses:
        "200": *user
        default: *error
  /api/v1/admin/tokens:
    get:
      tags: [tokens]
      operationId: listTokens
      summary: List tokens, newest first
      description: Tokens that a flag or the environment sets are not listed.
      parameters:
        - *page
        - { name: q, in: query, description: Part of a name in any case., schema: { type: string } }
      responses:
        "200":
          description: Up to 100 tokens.
          content:
            application/json:
              schema:
                type: object
                required: [tokens, total]
                properties:
                  tokens: { type: array, items: { $ref: "#/components/schemas/Token" } }
                  total: { type: integer }
                  next_page: { type: integer }
        default: *error
    post:
      tags: [tokens]
      operationId: createToken
      summary: Make a token for the admin API or for a node
      requestBody:
        required: true
        content:
          application/json:
            schema:
              type: object
              required: [name, role]
              properties:
                name: { type: string, maxLength: 64 }
                role: { type: string, enum: [operator, node] }
                node: &tokenNode { type: string, description: The only node that a node token may run. No token that is not tied to this name may use it. }
                labels: &tokenLabels { type: array, items: { type: string }, description: "Labels as KEY=VALUE, which only the node tokens that have them may claim." }
      responses:
        "201":
          description: The token. Its secret is never shown again.
          content:
            application/json:
              schema: { $ref: "#/components/schemas/Token" }
        default: *error
  /api/v1/admin/tokens/{id}:
    parameters:
      - *id
    delete:
      tags: [tokens]
      operationId: revokeToken
      summary: Revoke a token
      description: Links that a node opened with it are cut within 10 seconds.
      responses:
        "204": *done
        default: *error
  /api/v1/admin/audit:
    get:
      tags: [audit]
      operationId: listAudit
      summary: List what operators did, newest first
      parameters:
        - *page
        - { name: q, in: query, description: "Text in the actor, address, method, path or detail, in any case.", schema: { type: string } }
      responses:
        "200":
          description: Up to 100 entries.
          content:
            application/json:
              schema:
                type: object
                required: [entries, total]
                properties:
                  entries: { type: array, items: { $ref: "#/components/schemas/AuditEntry" } }
                  total: { type: integer }
                  next_page: { type: integer }
        default: *error
components:
  schemas:
    Credentials:
      type: object
      required: [name, password]
      properties:
        name: { type: string, description: "1 to 32 characters of any script. Case and width do not tell names apart." }
        password: { type: string, description: 8 to 256 characters. }
    Me:
      type: object
      required: [role, guests, signup, needs_setup]
      properties:
        role: { type: string, enum: [stranger, guest, player, operator, node] }
        id: { type: string, description: Absent for a stranger. }
        name: { type: string, description: Absent for a stranger or a guest. }
        guests: { type: boolean, description: Whether one may play without an account. }
        signup: { type: boolean, description: Whether anybody may make an account. }
        needs_setup: { type: boolean, description: Whether there is no operator yet. }
        login_ended: { type: boolean, description: Set for a stranger whose cookie is that of a login that has ended. }
        password_help: { type: string, description: "The operator's text on what to do about a forgotten password, if any." }
    User:
      type: object
      required: [id, name, role, disabled, created_at, seen_at]
      properties:
        id: { type: string }
        name: { type: string, description: Empty for a guest. }
        role: { type: string, enum: [guest, player, operator] }
        disabled: { type: boolean }
        created_at: { type: string, format: date-time }
        seen_at: { type: string, format: date-time, description: Right to within an hour. }
        password: { type: string, description: Only in the answer for which the server made it. }
    Token:
      type: object
      required: [id, name, role, created_at]
      properties:
        id: { type: string }
        name: { type: string }
        role: { type: string, enum: [operator, node] }
        created_at: { type: string, format: date-time }
        used_at: { type: string, format: date-time, description: Right to within an hour. Absent until its first use. }
        node: *tokenNode
        labels: *tokenLabels
        secret: { type: string, description: "Only in the answer that made it. Send it as Authorization: Bearer SECRET." }
    AuditEntry:
      type: object
      required: [id, time, actor_id, actor, address, method, path, status, detail]
      properties:
        id: { type: string }
        time: { type: string, format: date-time }
        actor_id: { type: string }
        actor: { type: string, description: "The account's name, or \"token: \" and the token's." }
        address: { type: string }
        method: { type: string }
        path: { type: string }
        status: { type: integer }
        detail: { type: object, additionalProperties: { type: string } }
