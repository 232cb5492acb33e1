version: "2"
run:
  build-tags: [conformance]
linters:
  default: standard
  enable: [bodyclose, depguard, errorlint, gocritic, lll, misspell, nilnesserr, nolintlint, revive, rowserrcheck, unconvert, unparam]
  exclusions:
    rules:
      # A raw string holds a pattern, a prompt or JSON, which a break would make harder to read.
      - { linters: [lll], source: "`" }
      - { linters: [lll], path: internal/duty/talk/talk.go, source: "^- " }
  settings:
    lll:
      line-length: 120
      tab-width: 4
    gocritic:
      enabled-checks: [ruleguard]
      settings:
        ruleguard:
          failOn: all
          rules: "${base-path}/scripts/plaincode/rules.go"
    errcheck:
      # Nothing was written through these, so their errors lose nothing.
      exclude-functions:
        - (*os.File).Close
        - (*database/sql.Rows).Close
        - (*github.com/gofrs/flock.Flock).Close
        - (*chief/internal/brain/vault.Vault).Close
        - (*chief/internal/brain/index.Index).Close
        - (*chief/internal/app.App).Close
        - (*gopkg.in/natefinch/lumberjack.v2.Logger).Close
        - (net.Listener).Close
        - os.RemoveAll
    depguard:
      rules:
        brain:
          files: ["**/internal/brain/**"]
          deny:
            - { pkg: chief/internal/duty, desc: imports run from surface to app to operation to duty to brain }
            - { pkg: chief/internal/connector, desc: the brain knows only files }
            - { pkg: chief/internal/operation, desc: imports run from surface to app to operation to duty to brain }
            - { pkg: chief/internal/app, desc: only app reads config }
            - { pkg: chief/internal/surface, desc: imports run from surface to app to operation to duty to brain }
            - { pkg: net/http, desc: the brain knows only files }
            - { pkg: os/exec, desc: the brain knows only files }
        duty:
          files: ["**/internal/duty/**"]
          deny:
            - { pkg: chief/internal/duty, desc: declare a small interface and let app wire it }
            - { pkg: chief/internal/operation, desc: declare a small interface and let app wire it }
            - { pkg: chief/internal/app, desc: only app reads config }
            - { pkg: chief/internal/surface, desc: imports run from surface to app to operation to duty to brain }
        connector:
          files: ["**/internal/connector/**"]
          deny:
            - { pkg: chief/internal/brain, desc: a connector takes plain values }
            - { pkg: chief/internal/duty, desc: a connector takes plain values }
            - { pkg: chief/internal/operation, desc: a connector takes plain values }
            - { pkg: chief/internal/app, desc: only app reads config }
            - { pkg: chief/internal/surface, desc: a connector takes plain values }
        operation:
          files: ["**/internal/operation/**", "!$test"]
          deny:
            - { pkg: chief/internal/app, desc: only app reads config }
            - { pkg: chief/internal/surface, desc: imports run from surface to app to operation to duty to brain }
        app:
          files: ["**/internal/app/**"]
          deny:
            - { pkg: chief/internal/surface, desc: imports run from surface to app to operation to duty to brain }
issues:
  max-issues-per-linter: 0
  max-same-issues: 0
