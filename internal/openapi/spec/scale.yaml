paths:
  /api/v1/admin/scaling:
    get:
      tags: [fleet]
      operationId: getScaling
      summary: Get the autoscaler's policy, and what it last saw
      responses:
        "200":
          description: The autoscaler. When it is off, only the mode is given.
          content:
            application/json:
              schema: { $ref: "#/components/schemas/Scaling" }
        default: &error { $ref: "#/components/responses/Error" }
  /api/v1/admin/scaling/wanted:
    get:
      tags: [fleet]
      operationId: getWantedNodes
      summary: Get the wanted number of nodes, for KEDA or another scaler
      description: "Errors: scaling_off (404), unavailable (503) until the fleet has been seen."
      responses:
        "200":
          description: The wanted size.
          content:
            application/json:
              schema:
                type: object
                required: [nodes]
                properties:
                  nodes: { type: integer }
        default: *error
  /api/v1/admin/scaling/decisions:
    get:
      tags: [fleet]
      operationId: listScalingDecisions
      summary: List the autoscaler's last 1,000 decisions, newest first
      parameters:
        - { name: page, in: query, schema: { type: integer, minimum: 1 } }
      responses:
        "200":
          description: Up to 100 decisions.
          content:
            application/json:
              schema:
                type: object
                required: [decisions, total]
                properties:
                  decisions: { type: array, items: { $ref: "#/components/schemas/ScalingDecision" } }
                  total: { type: integer }
                  next_page: { type: integer }
        default: *error
components:
  schemas:
    Scaling:
      type: object
      required: [mode]
      properties:
        mode: { type: string, description: "off, processes, command, kubernetes or publish." }
        policy:
          type: object
          required: [min, max, high_percent, low_percent, line_high, line_low, grow_cooldown_seconds, shrink_cooldown_seconds, boot_limit_seconds]
          properties:
            min: { type: integer }
            max: { type: integer }
            high_percent: { type: integer }
            low_percent: { type: integer }
            line_high: { type: integer }
            line_low: { type: integer }
            grow_cooldown_seconds: { type: number }
            shrink_cooldown_seconds: { type: number }
            boot_limit_seconds: { type: number }
        checked_at: { type: string, format: date-time, description: "Absent until the first look, and so is fleet." }
        fleet:
          type: object
          required: [wanted, serving, booting, missing, leaving, unmanaged, seats, in_use, waiting]
          properties:
            wanted: { type: integer, description: Managed nodes that should serve. }
            serving: { type: integer }
            booting: { type: integer, description: "Not linked yet, and counted on." }
            missing: { type: integer, description: "Not linked, and no longer counted on." }
            leaving: { type: integer, description: Draining or being removed. }
            unmanaged: { type: integer, description: Linked nodes that are never removed. }
            seats: { type: integer, description: "On nodes that take players, without the idle seats of full agents." }
            in_use: { type: integer }
            waiting: { type: integer, description: Players in line. }
        note: { type: string, description: Why no more is done just now. }
        error: { type: string, description: Why the last look or action failed. }
    ScalingDecision:
      type: object
      required: [id, time, action, nodes, from, to, reason]
      properties:
        id: { type: integer }
        time: { type: string, format: date-time }
        action: { type: string, description: "grow, drain, call_off, remove, give_up, capped or publish." }
        nodes: { type: array, items: { type: string } }
        from: { type: integer, description: The wanted size before. }
        to: { type: integer, description: The wanted size after. }
        reason: { type: string }
        error: { type: string, description: Why the provider failed to carry it out. }
