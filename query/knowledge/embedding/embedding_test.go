package embedding

import (
	"crypto/sha256"
	"errors"
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"reflect"
	"strings"
	"testing"
)

func serve(t *testing.T, handler http.HandlerFunc) string {
	server := httptest.NewServer(handler)
	t.Cleanup(server.Close)
	return server.URL
}

func TestEndpoint(t *testing.T) {
	address := serve(t, func(w http.ResponseWriter, r *http.Request) {
		body, _ := io.ReadAll(r.Body)
		if r.URL.Path != "/api/paas/v4/embeddings" || r.Header.Get("Authorization") != "Bearer k" || string(body) != `{"input":["a","b"],"model":"embedding-3"}` {
			t.Errorf("%s %v %s", r.URL, r.Header, body)
		}
		fmt.Fprint(w, `{"object":"list","data":[{"index":1,"embedding":[0,2]},{"index":0,"embedding":[3,4]}]}`)
	})
	for _, end := range []string{"", "/", "/embeddings"} {
		model, _ := Remote(address+"/api/paas/v4"+end, "embedding-3", "k")
		got, err := model.Embed(t.Context(), []string{"a", "b"})
		if want := [][]float32{{0.6, 0.8}, {0, 1}}; err != nil || !reflect.DeepEqual(got, want) {
			t.Error(got, err)
		}
	}
}

func TestEndpointFaultsAreNamed(t *testing.T) {
	elsewhere := serve(t, func(http.ResponseWriter, *http.Request) { t.Error("a redirect was followed") })
	answering := func(text string) http.HandlerFunc {
		return func(w http.ResponseWriter, _ *http.Request) { fmt.Fprint(w, text) }
	}
	for want, handler := range map[string]http.HandlerFunc{
		"401": func(w http.ResponseWriter, _ *http.Request) { http.Error(w, "bad key hush", http.StatusUnauthorized) },
		"307": func(w http.ResponseWriter, r *http.Request) {
			http.Redirect(w, r, elsewhere, http.StatusTemporaryRedirect)
		},
		"not a list": answering("<html>"),
		"0 vectors":  answering(`{"data":[]}`),
		"length 0":   answering(`{"data":[{"index":0,"embedding":[0]}]}`),
		"index":      answering(`{"data":[{"index":7,"embedding":[1]}]}`),
	} {
		model, _ := Remote(serve(t, handler), "m", "hush")
		if _, err := model.Embed(t.Context(), []string{"a"}); err == nil || !strings.Contains(err.Error(), want) || strings.Contains(err.Error(), "hush") {
			t.Errorf("want %q, got %v", want, err)
		}
	}
}

func TestNothingIsChosenUnlessConfigured(t *testing.T) {
	t.Setenv("BIZGUARD_EMBEDDING_URL", "")
	t.Setenv("BIZGUARD_EMBEDDING_MODEL", "")
	t.Setenv("BIZGUARD_MODELS", "image")
	if dir := DefaultFolder("cache"); filepath.Dir(dir) != "image" {
		t.Errorf("the model is sought in %s", dir)
	}
	if model, err := FromEnvironment(t.TempDir()); model != nil || !errors.Is(err, ErrNoModel) {
		t.Fatal(model, err)
	}
}

func TestDownloadIsWholeOrAbsent(t *testing.T) {
	content, requests := "tampered", 0
	address := serve(t, func(w http.ResponseWriter, _ *http.Request) { fmt.Fprint(w, content) }) + "/"
	dir, files := filepath.Join(t.TempDir(), "model"), []modelFile{{"pooling/a", fmt.Sprintf("%x", sha256.Sum256([]byte("weights")))}}
	get := func() error { return download(t.Context(), address, dir, func(string) { requests++ }, files) }
	err := get()
	if left, _ := os.ReadDir(filepath.Dir(dir)); err == nil || len(left) > 0 {
		t.Fatal(err, left)
	}
	content = "weights"
	if err := errors.Join(get(), get(), verify(dir, files)); err != nil || requests != 2 {
		t.Fatal(err, requests)
	}
}

func TestBrokenModelFoldersAreNamed(t *testing.T) {
	const bert = `{"model_type":"bert","hidden_act":"gelu","hidden_size":2,"intermediate_size":2,"num_attention_heads":1,"num_hidden_layers":1,"max_position_embeddings":8}`
	for want, files := range map[string][2]string{
		`"mpnet" model`:   {`{"model_type":"mpnet"}`, ""},
		"Git LFS pointer": {bert, "version 1 of a pointer to the real file"},
		"has no tensor":   {bert, "\x02\x00\x00\x00\x00\x00\x00\x00{}"},
	} {
		dir := t.TempDir()
		if err := errors.Join(os.WriteFile(dir+"/config.json", []byte(files[0]), 0o600), os.WriteFile(dir+"/model.safetensors", []byte(files[1]), 0o600)); err != nil {
			t.Fatal(err)
		}
		model, _ := Local(dir)
		if _, err := model.Embed(t.Context(), []string{"a"}); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("want %q, got %v", want, err)
		}
	}
}
