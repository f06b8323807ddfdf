package embedding

import (
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"net/http"
	"net/url"
	"strings"
	"time"
)

const (
	requestTimeout = time.Minute
	maxAnswer      = 64 << 20
	maxComplaint   = 300
)

type remote struct {
	address    *url.URL
	model, key string
}

// Remote returns a model behind an OpenAI-compatible API, given its base address, such as http://localhost:11434/v1.
func Remote(address, model, key string) (Model, error) {
	base, err := url.Parse(strings.TrimSuffix(strings.TrimRight(address, "/"), "/embeddings"))
	if err != nil || base.Host == "" || base.Scheme != "http" && base.Scheme != "https" {
		return nil, errors.New("BIZGUARD_EMBEDDING_URL must be an http or https address, such as http://localhost:11434/v1")
	}
	if model == "" {
		return nil, errors.New("BIZGUARD_EMBEDDING_URL is set, so BIZGUARD_EMBEDDING_MODEL must name the endpoint's model")
	}
	return remote{base.JoinPath("embeddings"), model, key}, nil
}

func (r remote) Name() string { return r.model + " at " + r.address.Host }
func (r remote) ID() string   { return r.Name() + r.address.Path }
func (r remote) Close() error { return nil }

func (r remote) Embed(ctx context.Context, texts []string) ([][]float32, error) {
	vectors, err := r.request(ctx, texts)
	if err != nil {
		return nil, fmt.Errorf("%s: %w", r.Name(), err)
	}
	return vectors, nil
}

func (r remote) request(ctx context.Context, texts []string) ([][]float32, error) {
	body, err := json.Marshal(map[string]any{"model": r.model, "input": texts})
	if err != nil {
		return nil, err
	}
	request, err := http.NewRequestWithContext(ctx, http.MethodPost, r.address.String(), bytes.NewReader(body))
	if err != nil {
		return nil, err
	}
	request.Header.Set("Content-Type", "application/json")
	if r.key != "" {
		request.Header.Set("Authorization", "Bearer "+r.key)
	}
	// A redirect would send the team's text to a host that nobody configured.
	client := http.Client{Timeout: requestTimeout, CheckRedirect: func(*http.Request, []*http.Request) error { return http.ErrUseLastResponse }}
	response, err := client.Do(request)
	if failure := (*url.Error)(nil); errors.As(err, &failure) {
		return nil, failure.Err // without the address, whose query may hold a key
	} else if err != nil {
		return nil, err
	}
	defer response.Body.Close()
	answer, err := io.ReadAll(io.LimitReader(response.Body, maxAnswer))
	if err != nil {
		return nil, err
	}
	if response.StatusCode != http.StatusOK {
		if r.key != "" {
			answer = bytes.ReplaceAll(answer, []byte(r.key), []byte("..."))
		}
		return nil, fmt.Errorf("%s: %q", response.Status, bytes.TrimSpace(answer[:min(len(answer), maxComplaint)]))
	}
	return decodeVectors(answer, len(texts))
}

func decodeVectors(answer []byte, count int) ([][]float32, error) {
	var list struct {
		Data []struct {
			Index     int
			Embedding []float32
		}
	}
	if err := json.Unmarshal(answer, &list); err != nil {
		return nil, fmt.Errorf("the answer is not a list of embeddings: %w", err)
	}
	if len(list.Data) != count {
		return nil, fmt.Errorf("%d vectors came back for %d texts", len(list.Data), count)
	}
	vectors := make([][]float32, count)
	for _, item := range list.Data {
		if item.Index < 0 || item.Index >= count || vectors[item.Index] != nil || len(item.Embedding) != len(list.Data[0].Embedding) {
			return nil, errors.New("the vectors that came back differ in size or repeat an index")
		}
		if err := normalise(item.Embedding); err != nil {
			return nil, err
		}
		vectors[item.Index] = item.Embedding
	}
	return vectors, nil
}
