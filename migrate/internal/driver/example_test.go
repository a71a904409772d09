package driver_test

import (
	"context"
	"fmt"
	"os"
	"path/filepath"
	"strings"

	"github.com/voxeldb/voxeldb/migrate"
	"github.com/voxeldb/voxeldb/migrate/internal/driver"
	"github.com/voxeldb/voxeldb/schema"
	"github.com/voxeldb/voxeldb/store"
	"github.com/voxeldb/voxeldb/voxel"
)

// A listImporter reads a text file that has a line "x y z id" for each block.
type listImporter struct{ job *driver.Job }

func (m *listImporter) Plan(job *driver.Job) (schema.Shape, int64, error) {
	m.job = job
	return schema.Shape{}, job.Source.Size(), nil
}

func (m *listImporter) Decode() error {
	text, err := m.job.Source.ReadAll(1 << 20)
	if err != nil {
		return err
	}
	for i, line := range strings.Split(strings.TrimSpace(string(text)), "\n") {
		var p voxel.Pos
		var id voxel.BlockID
		if _, err = fmt.Sscan(line, &p.X, &p.Y, &p.Z, &id); err != nil {
			err = m.job.Damaged(fmt.Sprintf("%s:%d", m.job.Source.Name(), i+1), err)
		} else {
			m.job.Report.Blocks++
			err = m.job.Out.Add(driver.ChunkBytes, func(tx *store.Tx) error { return tx.Poke(p, voxel.Block(id)) })
		}
		if err != nil {
			return err
		}
		m.job.Advance(int64(len(line)))
	}
	return nil
}

func (m *listImporter) Summarize(*schema.BlockTable) { m.job.Report.Notef("the ids have no names") }

func Example() {
	dir, err := os.MkdirTemp("", "example")
	if err != nil {
		panic(err)
	}
	defer func() { _ = os.RemoveAll(dir) }()
	source, world := filepath.Join(dir, "blocks.txt"), filepath.Join(dir, "world.db")
	if err := os.WriteFile(source, []byte("0 0 0 7\n1 0 0 stone\n2 0 0 7\n"), 0o666); err != nil {
		panic(err)
	}

	opts := migrate.ImportOptions{SkipDamaged: true}
	report, err := driver.Run(context.Background(), "list", source, world, opts, new(listImporter))
	if err != nil {
		panic(err)
	}
	fmt.Println(report.Blocks, report.Notes, report.Skipped)
	// Output: 2 [the ids have no names] [{blocks.txt:2 expected integer}]
}
