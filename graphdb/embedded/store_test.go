package embedded

import (
	"testing"

	"bizguard/graphdb"
	"bizguard/graphdb/storetest"
)

func TestConformance(t *testing.T) {
	storetest.Run(t, func(t *testing.T) graphdb.Store { return Open(t.TempDir()) })
}
