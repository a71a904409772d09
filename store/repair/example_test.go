package repair_test

import (
	"context"
	"fmt"
	"log"

	"github.com/voxeldb/voxeldb/store/repair"
)

func Example() {
	ctx := context.Background()
	report, err := repair.Verify(ctx, "world.db", nil)
	if err != nil {
		log.Fatal(err)
	}
	if report.DamageTotal == 0 {
		return
	}
	result, err := repair.Salvage(ctx, "world.db", "saved.db", nil)
	if err != nil {
		log.Fatal(err)
	}
	for _, loss := range result.Losses {
		if loss.Kind == repair.Chunk && loss.Problem == repair.Lost {
			fmt.Println("restore from a backup:", loss.Chunk.Box())
		}
	}
}
