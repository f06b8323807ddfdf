// Command load posts diffs to running replicas of an empty team server while it publishes commits,
// and checks every answer. It uses BIZGUARD_TOKEN. See docs/operating.md.
//
//	go run ./bench/load http://127.0.0.1:8081 http://127.0.0.1:8082
package main

import (
	"context"
	"errors"
	"flag"
	"fmt"
	"log"
	"os"
	"time"

	"bizguard/bench/load/drive"
	"bizguard/internal/team"
)

var (
	clients  = flag.Int("clients", 32, "clients that post diffs without pause")
	duration = flag.Duration("duration", time.Minute, "how long they do")
	outage   = flag.Bool("outage", false, "expect Neo4j to be killed and started again meanwhile")
)

func main() {
	flag.Parse()
	if err := run(context.Background()); err != nil {
		log.Fatal(err)
	}
}

func run(ctx context.Context) error {
	var servers []*team.Client
	for _, address := range flag.Args() {
		server, err := team.Connect(address, true)
		if err != nil {
			return err
		}
		servers = append(servers, server)
	}
	if len(servers) == 0 {
		return errors.New("name the replicas by their URLs")
	}
	if held, err := servers[0].Repositories(ctx); err != nil || len(held) > 0 {
		return errors.Join(errors.New("the server must be one with nothing published"), err)
	}
	dir, err := os.MkdirTemp("", "bench-load")
	if err != nil {
		return err
	}
	defer os.RemoveAll(dir)
	load, err := drive.Prepare(ctx, dir, servers)
	if err != nil {
		return err
	}
	fmt.Println("running for", *duration)
	timer, cancel := context.WithTimeout(ctx, *duration)
	defer cancel()
	r := load.Run(ctx, *clients, timer.Done())
	fmt.Printf("%d right answers, %d commits published, %d unavailable, %d faults\n", len(r.Times), r.Published, r.Unavailable, len(r.Faults))
	if n := len(r.Times); n > 0 {
		fmt.Printf("p50 %v, p95 %v\n", r.Times[n/2].Round(time.Millisecond), r.Times[n*95/100].Round(time.Millisecond))
	}
	if (r.Unavailable > 0) != *outage {
		r.Faults = append(r.Faults, fmt.Errorf("%d answers were unavailable, with -outage=%v", r.Unavailable, *outage))
	}
	if err := errors.Join(load.Verify(ctx), errors.Join(r.Faults[:min(len(r.Faults), 5)]...)); err != nil {
		return err
	}
	fmt.Println("every replica answers, and holds all that was acknowledged")
	return nil
}
