version: "2"
linters:
  default: standard
  enable:
    - copyloopvar
    - depguard
    - errorlint
    - gocritic
    - intrange
    - misspell
    - nolintlint
    - revive
    - unconvert
    - usetesting
  settings:
    errcheck:
      exclude-functions:
        - fmt.Fprint
        - fmt.Fprintf
        - fmt.Fprintln
    nolintlint:
      require-explanation: true
      require-specific: true
    depguard:
      rules:
        bbolt:
          files: ["!**/internal/kv/**", "!$test"]
          deny:
            - pkg: go.etcd.io/bbolt
              desc: only internal/kv knows the storage engine
        # Imports point one way: voxel, chunk, region, heightmap, components, schema, the
        # internal packages under store, store, the packages below store/, migrate, importers.
        voxel:
          files:
            - "**/voxel/*.go"
            - "!$test"
          allow:
            - $gostd
        chunk:
          files:
            - "**/chunk/*.go"
            - "!$test"
          allow:
            - $gostd
            - github.com/voxeldb/voxeldb/voxel
            - github.com/voxeldb/voxeldb/internal/base/compress
            - github.com/voxeldb/voxeldb/internal/base/errs
            - github.com/voxeldb/voxeldb/internal/base/wire
        region:
          files:
            - "**/region/*.go"
            - "!$test"
          allow:
            - $gostd
            - github.com/voxeldb/voxeldb/voxel
            - github.com/voxeldb/voxeldb/chunk
        heightmap:
          files:
            - "**/heightmap/*.go"
            - "!$test"
          allow:
            - $gostd
            - github.com/voxeldb/voxeldb/voxel
            - github.com/voxeldb/voxeldb/chunk
            - github.com/voxeldb/voxeldb/region
            - github.com/voxeldb/voxeldb/internal/base/blockname
            - github.com/voxeldb/voxeldb/internal/picture
        picture:
          files:
            - "**/internal/picture/*.go"
            - "!$test"
          allow:
            - $gostd
            - github.com/voxeldb/voxeldb/voxel
            - github.com/voxeldb/voxeldb/chunk
            - github.com/voxeldb/voxeldb/internal/base/errs
        components:
          files:
            - "**/components/**"
            - "!$test"
          allow:
            - $gostd
            - github.com/vmihailenco/msgpack/v5
            - github.com/vmihailenco/tagparser/v2
            - github.com/voxeldb/voxeldb/voxel
            - github.com/voxeldb/voxeldb/chunk
            - github.com/voxeldb/voxeldb/components/internal
            - github.com/voxeldb/voxeldb/internal/base/arg
            - github.com/voxeldb/voxeldb/internal/base/errs
            - github.com/voxeldb/voxeldb/internal/base/ordered
        schema:
          files:
            - "**/schema/*.go"
            - "!$test"
          allow:
            - $gostd
            - github.com/voxeldb/voxeldb/voxel
            - github.com/voxeldb/voxeldb/chunk
            - github.com/voxeldb/voxeldb/region
            - github.com/voxeldb/voxeldb/heightmap
            - github.com/voxeldb/voxeldb/components
            - github.com/voxeldb/voxeldb/internal/base/arg
            - github.com/voxeldb/voxeldb/internal/base/errs
            - github.com/voxeldb/voxeldb/internal/base/idset
            - github.com/voxeldb/voxeldb/internal/base/ordered
            - github.com/voxeldb/voxeldb/internal/base/wire
        rawnbt:
          files:
            - "**/internal/rawnbt/*.go"
            - "!$test"
          allow:
            - $gostd
            - github.com/vmihailenco/msgpack/v5
        no-files:
          files:
            - "**/{voxel,chunk,region,picture,heightmap,components,rawnbt,schema}/*.go"
            - "**/components/internal/**"
            - "!$test"
          deny:
            - {pkg: os, desc: these packages are pure data and codecs}
            - {pkg: net, desc: these packages are pure data and codecs}
            - {pkg: syscall, desc: these packages are pure data and codecs}
        # The layers beneath store, from the bottom up. Each lists the parts of internal/ that it
        # may import, so a new package is out of their reach until it is given a place.
        base:
          files: ["**/internal/base/**", "!$test"]
          list-mode: lax
          deny: &higher-layers
            - {pkg: github.com/voxeldb/voxeldb/internal/, desc: it is in a higher layer}
            - {pkg: github.com/voxeldb/voxeldb/migrate, desc: it is in a higher layer}
            - {pkg: github.com/voxeldb/voxeldb/store, desc: it is in a higher layer}
          allow:
            - github.com/voxeldb/voxeldb/internal/base/
        files:
          files: ["**/internal/files/**", "!$test"]
          list-mode: lax
          deny: *higher-layers
          allow:
            - github.com/voxeldb/voxeldb/internal/base/
            - github.com/voxeldb/voxeldb/internal/files/
        kv:
          files: ["**/internal/kv/**", "!$test"]
          list-mode: lax
          deny: *higher-layers
          allow:
            - github.com/voxeldb/voxeldb/internal/base/
            - github.com/voxeldb/voxeldb/internal/files/
            - github.com/voxeldb/voxeldb/internal/kv
        format:
          files: ["**/internal/format/**", "!$test"]
          list-mode: lax
          deny: *higher-layers
          allow:
            - github.com/voxeldb/voxeldb/internal/base/
            - github.com/voxeldb/voxeldb/internal/files/
            - github.com/voxeldb/voxeldb/internal/format/
            - github.com/voxeldb/voxeldb/internal/kv
        geometry:
          files: ["**/internal/geometry/**", "!$test"]
          list-mode: lax
          deny: *higher-layers
          allow:
            - github.com/voxeldb/voxeldb/internal/base/
            - github.com/voxeldb/voxeldb/internal/format/
            - github.com/voxeldb/voxeldb/internal/geometry/
        engine:
          files: ["**/internal/engine/**", "!$test"]
          list-mode: lax
          deny: *higher-layers
          allow:
            - github.com/voxeldb/voxeldb/internal/base/
            - github.com/voxeldb/voxeldb/internal/engine
            - github.com/voxeldb/voxeldb/internal/format/
            - github.com/voxeldb/voxeldb/internal/geometry/
            - github.com/voxeldb/voxeldb/internal/kv
            - github.com/voxeldb/voxeldb/internal/picture
        beside-store:
          files: ["**/internal/{bridge,backend,blockmatch}/**", "!$test"]
          list-mode: lax
          deny: *higher-layers
          allow:
            - github.com/voxeldb/voxeldb/internal/base/
            - github.com/voxeldb/voxeldb/internal/bridge
            - github.com/voxeldb/voxeldb/internal/engine
            - github.com/voxeldb/voxeldb/internal/files/
            - github.com/voxeldb/voxeldb/internal/format/
            - github.com/voxeldb/voxeldb/internal/geometry/
            - github.com/voxeldb/voxeldb/internal/kv
            - github.com/voxeldb/voxeldb/internal/picture
        # The rules below cover every package but the ones that they name.
        behind-the-bridge:
          files:
            - "!**/internal/{engine,bridge,test}/**"
            - "!**/store/*.go"
            - "!**/store/{history,repair}/**"
            - "!**/bench/**"
            - "!$test"
          deny:
            - {pkg: github.com/voxeldb/voxeldb/internal/engine, desc: reach the engine through internal/bridge}
        under-migrate:
          files: ["!**/{migrate,cmd,examples,bench}/**", "!**/internal/test/**", "!$test"]
          deny:
            - {pkg: github.com/voxeldb/voxeldb/migrate, desc: migrate sits on store}
        test-support:
          files: ["!**/internal/test/**", "!**/bench/**", "!$test"]
          deny:
            - {pkg: github.com/voxeldb/voxeldb/internal/test, desc: it is only for tests}
        store:
          files: ["**/store/*.go", "!$test"]
          deny:
            - {pkg: github.com/voxeldb/voxeldb/store/, desc: it sits on store}
        migrate:
          files: ["**/migrate/*.go", "!$test"]
          deny:
            - {pkg: github.com/voxeldb/voxeldb/migrate/, desc: the importers and their driver sit on migrate}
        command-line:
          files:
            - "!**/cmd/**"
            - "!**/bench/**"
            - "!$test"
          deny:
            - {pkg: github.com/spf13, desc: only cmd has flags and printing}
            - {pkg: github.com/schollz/progressbar, desc: only cmd has flags and printing}
issues:
  max-issues-per-linter: 0
  max-same-issues: 0
formatters:
  enable:
    - gofmt
