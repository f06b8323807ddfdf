package rpc_test

import (
	_ "embed"
	"testing"

	"bizguard/graphdb"
	"bizguard/ingest/ingesttest"
)

var (
	//go:embed testdata/grpc.txtar
	grpc string
	//go:embed testdata/dubbo.txtar
	dubbo string
	//go:embed testdata/dubbo_api.txtar
	dubboAPI string
)

func TestGRPC(t *testing.T) {
	if served := ingesttest.Want(t, grpc, graphdb.Requests).Graph().NodesOfType(graphdb.RPC); len(served) != 4 {
		t.Errorf("served = %v, want the four handlers and no helper", served)
	}
}

func TestDubbo(t *testing.T) { ingesttest.Want(t, dubbo, graphdb.Requests) }

func TestDubboSetUpInCode(t *testing.T) { ingesttest.Want(t, dubboAPI, graphdb.Requests) }
