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
            - github.com/voxeldb/voxeldb/internal/compress
            - github.com/voxeldb/voxeldb/internal/errs
            - github.com/voxeldb/voxeldb/internal/wire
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
            - github.com/voxeldb/voxeldb/internal/errs
        components:
          files:
            - "**/components/**"
            - "!$test"
          allow:
            - $gostd
            - github.com/vmihailenco/msgpack/v5
            - github.com/voxeldb/voxeldb/voxel
            - github.com/voxeldb/voxeldb/chunk
            - github.com/voxeldb/voxeldb/components/internal
            - github.com/voxeldb/voxeldb/internal/arg
            - github.com/voxeldb/voxeldb/internal/errs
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
            - github.com/voxeldb/voxeldb/internal/arg
            - github.com/voxeldb/voxeldb/internal/errs
            - github.com/voxeldb/voxeldb/internal/idset
            - github.com/voxeldb/voxeldb/internal/wire
        no-files:
          files:
            - "**/{voxel,chunk,region,heightmap,components,schema}/*.go"
            - "**/components/internal/**"
            - "!$test"
          deny:
            - {pkg: os, desc: these packages are pure data and codecs}
            - {pkg: net, desc: these packages are pure data and codecs}
            - {pkg: syscall, desc: these packages are pure data and codecs}
        # Every internal package is under store, unless it is listed as being over it.
        under-store:
          files:
            - "**/internal/**"
            - "!**/{bench,migrate}/internal/**"
            - "!**/internal/{access,batch,diff,edits,formats,inspect,reliability,steps,storetest}/**"
            - "!$test"
          deny:
            - {pkg: github.com/voxeldb/voxeldb/store, desc: store sits on this package}
            - {pkg: github.com/voxeldb/voxeldb/migrate, desc: store sits on this package}
        store:
          files:
            - "**/store/*.go"
            - "!$test"
          deny:
            - {pkg: github.com/voxeldb/voxeldb/store/, desc: it sits on store}
        under-migrate:
          files:
            - "**/store/**"
            - "**/internal/{access,batch,inspect}/**"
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
