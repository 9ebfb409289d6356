version: "2"

linters:
  default: standard
  enable:
    - depguard
    - errorlint
    - gocritic
    - gocyclo
    - misspell
    - nilerr
    - revive
    - unconvert
    - unparam
  settings:
    gocyclo:
      min-complexity: 40
    # Imports point down the pipeline: each rule names a stage and what lies above it.
    depguard:
      rules:
        libisl:
          files: ["$all", "!**/internal/isl/**", "!**/internal/device/**"]
          deny:
            - {pkg: github.com/ebitengine/purego, desc: only internal/isl touches libisl and internal/device the drivers}
        library:
          files: ["**/skel/**", "**/internal/device/**", "!**/bench/**", "!**/examples/**", "!$test"]
          list-mode: lax
          allow: [heddle/skel, heddle/internal/cache, heddle/internal/device, heddle/runtime/dialect]
          deny:
            - {pkg: heddle/, desc: programs that use the library link none of the compiler}
        foundations:
          files: ["**/internal/ir/**", "**/internal/remark/**", "**/internal/machine/**", "**/internal/isl/**", "!$test"]
          list-mode: lax
          allow: [heddle/internal/ir, heddle/internal/terminal]
          deny:
            - {pkg: heddle/, desc: the foundations know nothing but the IR}
        front:
          files: ["**/internal/front/**", "!$test"]
          list-mode: lax
          allow: [heddle/internal/ir, heddle/internal/remark, heddle/internal/front]
          deny:
            - {pkg: heddle/, desc: a front end knows only the IR and remarks}
        analysis:
          files: ["**/internal/analysis/**", "**/internal/normalize/**", "**/internal/openmp/**", "!$test"]
          deny:
            - {pkg: heddle/internal/region, desc: regions are chosen after analysis}
            - {pkg: heddle/internal/schedule, desc: scheduling comes after analysis}
        middle:
          files:
            - "**/internal/analysis/**"
            - "**/internal/normalize/**"
            - "**/internal/region/**"
            - "**/internal/poly/**"
            - "**/internal/schedule/**"
            - "**/internal/place/**"
            - "!$test"
          deny:
            - {pkg: heddle/internal/back, desc: the middle of the compiler knows no back end}
        derivatives:
          files: ["**/internal/ad/**", "**/internal/link/**", "!$test"]
          deny:
            - {pkg: heddle/internal/region, desc: derivatives come ahead of parallelization}
            - {pkg: heddle/internal/poly, desc: derivatives come ahead of parallelization}
            - {pkg: heddle/internal/schedule, desc: derivatives come ahead of parallelization}
            - {pkg: heddle/internal/back, desc: derivatives come ahead of parallelization}
        front-ends:
          files: ["**/internal/**", "!**/internal/front/**", "!**/internal/compile/**", "!**/internal/annotate/**", "!$test"]
          deny:
            - {pkg: heddle/internal/front, desc: only the pass table calls a front end and only annotate edits its text}
        commands:
          files:
            - "**/internal/**"
            - "!**/internal/driver/**"
            - "!**/internal/emit/**"
            - "!**/internal/check/**"
            - "!**/internal/tune/**"
            - "!**/internal/doctor/**"
            - "!**/internal/skelgen/**"
            - "!$test"
          deny:
            - {pkg: heddle/internal/compile, desc: only the commands call the pass table}
            - {pkg: heddle/internal/driver, desc: the compiler proper runs no tool}
            - {pkg: heddle/internal/emit, desc: the compiler proper knows no command}
            - {pkg: heddle/internal/check, desc: the compiler proper knows no command}
  exclusions:
    presets: [std-error-handling]

formatters:
  enable: [gofmt, goimports]
  settings:
    goimports:
      local-prefixes: [heddle]

issues:
  max-issues-per-linter: 0
  max-same-issues: 0
