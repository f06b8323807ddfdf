package main

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"log/slog"
	"net"
	"net/http"
	"os"
	"os/signal"
	"strings"
	"syscall"
	"time"

	"github.com/spf13/cobra"

	"bizguard/internal/app"
	"bizguard/web/api"
	"bizguard/web/auth"
	"bizguard/web/mcp"
	"bizguard/web/ui"
)

func init() { register(serveCommand) }

// serveFlags configure a server.
type serveFlags struct {
	listen, tokens, certificate, key string
	maxBodyMiB                       int64
	verbose                          bool
	auth                             auth.Authenticator
	options                          api.Options
	// listening, if set, is told the server's URL.
	listening func(url string)
}

func serveCommand(g *globals) *cobra.Command {
	cmd := &cobra.Command{Use: "serve", Short: "Serve the web view, the API and MCP", Args: cobra.NoArgs,
		Long: "Serve the workspace, following it as it changes. An address other than loopback needs BIZGUARD_TOKEN, --tokens or --oidc-issuer."}
	f := bindServe(cmd)
	cmd.RunE = func(cmd *cobra.Command, _ []string) error {
		options := g.options(cmd)
		options.Serving, options.Progress = true, nil
		a, err := app.Open(options)
		if err != nil {
			return err
		}
		defer a.Close()
		return f.serve(cmd, a)
	}
	cmd.AddCommand(tokenCommand())
	return cmd
}

func bindServe(cmd *cobra.Command) *serveFlags {
	f, flags := &serveFlags{}, cmd.Flags()
	flags.StringVar(&f.listen, "listen", "127.0.0.1:8080", "the `ADDR` to listen on")
	flags.StringSliceVar(&f.options.Hosts, "allow-host", nil, "a `NAME` under which the server is reached, as through a proxy")
	flags.StringVar(&f.tokens, "tokens", os.Getenv("BIZGUARD_TOKENS_FILE"), "a `FILE` of named tokens; see serve token (BIZGUARD_TOKENS_FILE)")
	flags.StringVar(&f.auth.Issuer, "oidc-issuer", os.Getenv("BIZGUARD_OIDC_ISSUER"), "accept the tokens of this OpenID Connect `URL` (BIZGUARD_OIDC_ISSUER)")
	flags.StringVar(&f.auth.Audience, "oidc-audience", os.Getenv("BIZGUARD_OIDC_AUDIENCE"), "the client `ID` that they must be for (BIZGUARD_OIDC_AUDIENCE)")
	flags.StringVar(&f.auth.NameClaim, "oidc-name-claim", "sub", "the `CLAIM` that names the user")
	flags.StringVar(&f.auth.GroupsClaim, "oidc-groups-claim", "groups", "the `CLAIM` that lists the user's roles")
	flags.StringVar(&f.certificate, "tls-cert", "", "serve HTTPS with this certificate `FILE`")
	flags.StringVar(&f.key, "tls-key", "", "the `FILE` of the certificate's key")
	flags.Int64Var(&f.maxBodyMiB, "max-body", api.DefaultMaxBody>>20, "the largest request, in `MiB`")
	flags.IntVar(&f.options.Rate, "rate", api.DefaultRate, "requests a second for one identity")
	flags.DurationVar(&f.options.Timeout, "timeout", api.DefaultTimeout, "the longest that a request may take")
	flags.BoolVar(&f.verbose, "verbose", false, "log reads too")
	cmd.MarkFlagsRequiredTogether("tls-cert", "tls-key")
	return f
}

func (f *serveFlags) configure(cmd *cobra.Command) (err error) {
	if f.tokens != "" {
		if f.auth.Tokens, err = auth.ReadTokens(f.tokens); err != nil {
			return err
		}
	}
	if secret := os.Getenv("BIZGUARD_TOKEN"); strings.TrimSpace(secret) != "" {
		f.auth.Tokens = append(f.auth.Tokens, auth.SharedToken(secret))
	}
	host, _, err := net.SplitHostPort(f.listen)
	switch {
	case err != nil:
		return fmt.Errorf("--listen takes HOST:PORT: %w", err)
	case (f.auth.Issuer == "") != (f.auth.Audience == ""):
		return errors.New("--oidc-issuer and --oidc-audience go together")
	case f.maxBodyMiB < 1 || f.options.Rate < 1 || f.options.Timeout <= 0:
		return errors.New("--max-body, --rate and --timeout must be above zero")
	case !f.auth.Required() && (!api.IsLoopback(host) || len(f.options.Hosts) > 0):
		return errors.New("a server that other machines can reach needs authentication: set BIZGUARD_TOKEN, --tokens or --oidc-issuer")
	}
	level := slog.LevelInfo
	if f.verbose {
		level = slog.LevelDebug
	}
	f.options.Log = slog.New(slog.NewJSONHandler(cmd.ErrOrStderr(), &slog.HandlerOptions{Level: level}))
	f.options.Auth, f.options.MaxBody, f.options.AnyHost = &f.auth, f.maxBodyMiB<<20, !api.IsLoopback(host) && len(f.options.Hosts) == 0
	return nil
}

// serve runs until it is interrupted, and then lets the requests in hand finish.
func (f *serveFlags) serve(cmd *cobra.Command, a *app.App) error {
	if err := f.configure(cmd); err != nil {
		return err
	}
	listener, err := net.Listen("tcp", f.listen)
	if err != nil {
		return err
	}
	f.options.App, f.options.Pages = a, ui.Handler()
	handler := api.New(f.options)
	handler.Mount("/mcp", mcp.Handler(a, api.Caller, f.options.Timeout))
	server := &http.Server{Handler: handler, ReadHeaderTimeout: 10 * time.Second, ReadTimeout: f.options.Timeout, IdleTimeout: 2 * time.Minute,
		ErrorLog: slog.NewLogLogger(f.options.Log.Handler(), slog.LevelWarn)}
	ctx, stop := signal.NotifyContext(cmd.Context(), os.Interrupt, syscall.SIGTERM)
	defer stop()
	go warm(ctx, a, f.options.Log)

	scheme, run := "http", func() error { return server.Serve(listener) }
	if f.certificate != "" {
		scheme, run = "https", func() error { return server.ServeTLS(listener, f.certificate, f.key) }
	}
	failed := make(chan error, 1)
	go func() { failed <- run() }()
	fmt.Fprintf(cmd.OutOrStdout(), "BizGuard is at %s://%s\n", scheme, listener.Addr())
	if f.listening != nil {
		f.listening(scheme + "://" + listener.Addr().String())
	}
	select {
	case err := <-failed:
		return err
	case <-ctx.Done():
	}
	stop()
	grace, cancel := context.WithTimeout(context.Background(), 25*time.Second)
	defer cancel()
	return cmp.Or(server.Shutdown(grace), server.Close())
}

// warm tries until it succeeds, since a store may start after the server.
func warm(ctx context.Context, a *app.App, log *slog.Logger) {
	for pause := time.Second; ; pause = min(2*pause, 15*time.Second) {
		err := a.Warm(ctx)
		if err == nil || ctx.Err() != nil {
			return
		}
		log.Error("the workspace could not be indexed", "error", err)
		time.Sleep(pause)
	}
}

func tokenCommand() *cobra.Command {
	cmd := &cobra.Command{Use: "token NAME", Short: "Make a token: the secret on standard error, its line for the tokens file on standard output",
		Example: "  bizguard serve token build-server --roles ci >> tokens.yaml", Args: cobra.ExactArgs(1)}
	roles := cmd.Flags().StringSlice("roles", []string{}, "agent, ci, or the teams that the holder is in")
	aliases := cmd.Flags().StringSlice("aliases", nil, "the holder's login and commit addresses, so that they cannot approve what they wrote")
	repositories := cmd.Flags().StringSlice("repositories", nil, "limit the role ci to these `NAMES` or patterns, such as coupon-*")
	cmd.RunE = func(cmd *cobra.Command, args []string) error {
		secret, entry := auth.NewToken(args[0], *roles)
		entry.Aliases, entry.Repositories = *aliases, *repositories
		if err := entry.Validate(); err != nil {
			return err
		}
		line, err := json.Marshal(entry)
		if err == nil {
			cmd.PrintErrln("The token, shown only now:", secret)
			_, err = fmt.Fprintf(cmd.OutOrStdout(), "- %s\n", line)
		}
		return err
	}
	return cmd
}
