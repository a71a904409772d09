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
        no-files:
          files:
            - "**/{voxel,chunk,region,picture,heightmap,components,schema}/*.go"
            - "**/components/internal/**"
            - "!$test"
          deny:
            - {pkg: os, desc: these packages are pure data and codecs}
            - {pkg: net, desc: these packages are pure data and codecs}
            - {pkg: syscall, desc: these packages are pure data and codecs}
        # The layers of internal/, from the bottom up. Each imports only those below it.
        base:
          files: ["**/internal/base/**", "!$test"]
          deny:
            - {pkg: github.com/voxeldb/voxeldb/internal/files, desc: it is in a higher layer}
            - {pkg: github.com/voxeldb/voxeldb/internal/kv, desc: it is in a higher layer}
            - {pkg: github.com/voxeldb/voxeldb/internal/format, desc: it is in a higher layer}
            - {pkg: github.com/voxeldb/voxeldb/internal/geometry, desc: it is in a higher layer}
            - {pkg: github.com/voxeldb/voxeldb/internal/engine, desc: it is in a higher layer}
            - {pkg: github.com/voxeldb/voxeldb/internal/bridge, desc: it is in a higher layer}
        files:
          files: ["**/internal/files/**", "!$test"]
          deny:
            - {pkg: github.com/voxeldb/voxeldb/internal/kv, desc: it is in a higher layer}
            - {pkg: github.com/voxeldb/voxeldb/internal/format, desc: it is in a higher layer}
            - {pkg: github.com/voxeldb/voxeldb/internal/geometry, desc: it is in a higher layer}
            - {pkg: github.com/voxeldb/voxeldb/internal/engine, desc: it is in a higher layer}
            - {pkg: github.com/voxeldb/voxeldb/internal/bridge, desc: it is in a higher layer}
        kv:
          files: ["**/internal/kv/**", "!$test"]
          deny:
            - {pkg: github.com/voxeldb/voxeldb/internal/format, desc: it is in a higher layer}
            - {pkg: github.com/voxeldb/voxeldb/internal/geometry, desc: it is in a higher layer}
            - {pkg: github.com/voxeldb/voxeldb/internal/engine, desc: it is in a higher layer}
            - {pkg: github.com/voxeldb/voxeldb/internal/bridge, desc: it is in a higher layer}
        format:
          files: ["**/internal/format/**", "!$test"]
          deny:
            - {pkg: github.com/voxeldb/voxeldb/internal/geometry, desc: it is in a higher layer}
            - {pkg: github.com/voxeldb/voxeldb/internal/engine, desc: it is in a higher layer}
            - {pkg: github.com/voxeldb/voxeldb/internal/bridge, desc: it is in a higher layer}
        geometry:
          files: ["**/internal/geometry/**", "!$test"]
          deny:
            - {pkg: github.com/voxeldb/voxeldb/internal/engine, desc: it is in a higher layer}
            - {pkg: github.com/voxeldb/voxeldb/internal/bridge, desc: it is in a higher layer}
        engine:
          files: ["**/internal/engine/**", "!$test"]
          deny:
            - {pkg: github.com/voxeldb/voxeldb/internal/bridge, desc: it is in a higher layer}
        under-store:
          files: ["**/internal/{base,files,kv,format,geometry,engine,bridge,backend,blockmatch}/**", "!$test"]
          deny:
            - {pkg: github.com/voxeldb/voxeldb/store, desc: it is built on this package}
            - {pkg: github.com/voxeldb/voxeldb/migrate, desc: it is built on this package}
            - {pkg: github.com/voxeldb/voxeldb/internal/admin, desc: it is built on this package}
            - {pkg: github.com/voxeldb/voxeldb/internal/batch, desc: it is built on this package}
        test-support:
          files: ["!**/internal/test/**", "!**/bench/**", "!$test"]
          deny:
            - {pkg: github.com/voxeldb/voxeldb/internal/test, desc: it is only for tests}
        behind-the-bridge:
          files: ["**/{migrate,cmd}/**", "**/store/{admin,backup,lattice,viewer}/**", "**/internal/{admin,batch}/**", "!$test"]
          deny:
            - {pkg: github.com/voxeldb/voxeldb/internal/engine, desc: reach the engine through internal/bridge}
        store:
          files:
            - "**/store/*.go"
            - "!$test"
          deny:
            - {pkg: github.com/voxeldb/voxeldb/store/, desc: it sits on store}
        under-migrate:
          files:
            - "**/store/**"
            - "**/internal/{admin,batch}/**"
            - "!$test"
          deny:
            - {pkg: github.com/voxeldb/voxeldb/migrate, desc: migrate sits on store}
        migrate:
          files:
            - "**/migrate/*.go"
            - "!$test"
          deny:
            - {pkg: github.com/voxeldb/voxeldb/migrate/hytopia, desc: the importers sit on migrate}
            - {pkg: github.com/voxeldb/voxeldb/migrate/chunkstories, desc: the importers sit on migrate}
            - {pkg: github.com/voxeldb/voxeldb/migrate/anvil, desc: the importers sit on migrate}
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
