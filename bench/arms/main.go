// Arms compares five ways to judge a change, on frozen tasks. See docs/comparison.md.
//
//	go run ./bench/arms
//	go run ./bench/arms --live DIR [--only PREFIX] -- AGENT [ARG...]
//	go run ./bench/arms --replay DIR
package main

import (
	"context"
	"errors"
	"flag"
	"io"
	"log"
	"os"
	"os/signal"
	"time"
)

func main() {
	log.SetFlags(0)
	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt)
	scratch, err := os.MkdirTemp("", "arms-bench-")
	if err == nil {
		err = errors.Join(run(ctx, os.Stdout, scratch, os.Args[1:]), os.RemoveAll(scratch))
	}
	if stop(); err != nil {
		log.Fatal("arms: ", err)
	}
}

func run(ctx context.Context, w io.Writer, scratch string, args []string) error {
	flags := flag.NewFlagSet("arms", flag.ExitOnError)
	liveDir := flags.String("live", "", "run the agent command after -- on each task, and keep the transcripts in this `folder`")
	only := flags.String("only", "", "with --live, run only the tasks whose id has this `prefix`")
	timeout := flags.Duration("timeout", 10*time.Minute, "with --live, how long the agent has for one task")
	replayDir := flags.String("replay", "", "judge the transcripts in this `folder` again")
	_ = flags.Parse(args) // it exits on an error
	switch {
	case *liveDir != "" && flags.NArg() > 0 && *replayDir == "":
		return live(ctx, w, scratch, *liveDir, *only, agent{flags.Args(), *timeout})
	case *liveDir != "" || flags.NArg() > 0 || *only != "":
		return errors.New("a live run is --live DIR [--only PREFIX] -- AGENT [ARG...]")
	case *replayDir != "":
		return replay(ctx, w, scratch, *replayDir)
	}
	results, err := compare(ctx, scratch, arms)
	if err == nil {
		report(w, results)
	}
	return err
}
