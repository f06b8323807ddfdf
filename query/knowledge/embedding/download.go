package embedding

import (
	"cmp"
	"context"
	"crypto/sha256"
	"encoding/hex"
	"errors"
	"fmt"
	"io"
	"net/http"
	"os"
	"path/filepath"
	"strings"
)

// The models that Download fetches. Both are multilingual, and under the Apache 2.0 licence.
const (
	// DefaultName was trained for retrieval.
	DefaultName = "ibm-granite/granite-embedding-107m-multilingual"
	// SecondName was trained on paraphrases. Where it is installed, it is used beside the default.
	SecondName = "sentence-transformers/paraphrase-multilingual-MiniLM-L12-v2"
)

const maxDownload = 1 << 30

type modelFile struct{ name, sha256 string }

// pinned returns the revision and the files of DefaultName or SecondName.
func pinned(name string) (revision string, files []modelFile) {
	if name == SecondName {
		return "e8f8c211226b894fcb81acc59f3b34ba3efd5f42", []modelFile{
			{"config.json", "6300193cb75e01cf80c96decef7187dfb33094d97cc1490b7ead6ff134476e4e"},
			{"sentence_bert_config.json", "70f4448f31320443fe3557cacea5abf2dcc4915dda8c80646bec9f3bb0aa5a1f"},
			{"1_Pooling/config.json", "4be450dde3b0273bb9787637cfbd28fe04a7ba6ab9d36ac48e92b11e350ffc23"},
			{"tokenizer.json", "2c3387be76557bd40970cec13153b3bbf80407865484b209e655e5e4729076b8"},
			{"model.safetensors", "eaa086f0ffee582aeb45b36e34cdd1fe2d6de2bef61f8a559a1bbc9bd955917b"},
		}
	}
	return "d6cffd338414d6a1c1f5decfad5fec62eebc90d5", []modelFile{
		{"config.json", "aa3b6a5d1d6efeacdb844fb8ba773556463af2195003ad5e70a6f014d11be9cf"},
		{"sentence_bert_config.json", "ed20daeb5b882c3e1f116ce7b3d53e6643d11063aa9baaa31f5ae91770cfad8f"},
		{"1_Pooling/config.json", "7fae3727656cff4a760964a58f1e4b31695c97c75d2e26346df32a87d494bbca"},
		{"tokenizer.json", "7fc9e475f2ac473f070052d92b0c46ec2b91d9cd672935feb6fd837a65d33f78"},
		{"model.safetensors", "ae6f20cc5dc433041118c900b652d87532e1335dade78c37765f0b94d1161283"},
	}
}

// Download fetches DefaultName or SecondName from Hugging Face, or the mirror in HF_ENDPOINT, unless the cache has it
// whole. It returns the model's folder, which appears only once every file has its pinned checksum.
func Download(ctx context.Context, cache, name string, starting func(file string)) (string, error) {
	hub := strings.TrimRight(cmp.Or(os.Getenv("HF_ENDPOINT"), "https://huggingface.co"), "/")
	revision, files := pinned(name)
	dir := folder(cache, name)
	return dir, download(ctx, hub+"/"+name+"/resolve/"+revision+"/", dir, starting, files)
}

func download(ctx context.Context, base, dir string, starting func(string), files []modelFile) error {
	if verify(dir, files) == nil {
		return nil
	}
	if err := os.MkdirAll(filepath.Dir(dir), 0o755); err != nil {
		return err
	}
	staging, err := os.MkdirTemp(filepath.Dir(dir), ".download-")
	if err != nil {
		return err
	}
	defer os.RemoveAll(staging)
	for _, file := range files {
		starting(file.name)
		if err := fetch(ctx, base+file.name, filepath.Join(staging, file.name)); err != nil {
			return fmt.Errorf("download %s: %w", file.name, err)
		}
	}
	if err := verify(staging, files); err != nil {
		return err
	}
	if err := os.RemoveAll(dir); err != nil {
		return err
	}
	return os.Rename(staging, dir)
}

func fetch(ctx context.Context, address, path string) error {
	request, err := http.NewRequestWithContext(ctx, http.MethodGet, address, nil)
	if err != nil {
		return err
	}
	response, err := http.DefaultClient.Do(request)
	if err != nil {
		return err
	}
	defer response.Body.Close()
	if response.StatusCode != http.StatusOK {
		return fmt.Errorf("%s answered %s (HF_ENDPOINT names a mirror)", request.URL.Host, response.Status)
	}
	if err := os.MkdirAll(filepath.Dir(path), 0o755); err != nil {
		return err
	}
	file, err := os.Create(path)
	if err != nil {
		return err
	}
	_, err = io.Copy(file, io.LimitReader(response.Body, maxDownload))
	return errors.Join(err, file.Close())
}

func verify(dir string, files []modelFile) error {
	for _, want := range files {
		file, err := os.Open(filepath.Join(dir, want.name))
		if err != nil {
			return err
		}
		sum := sha256.New()
		_, err = io.Copy(sum, file)
		if err := errors.Join(err, file.Close()); err != nil {
			return err
		}
		if got := hex.EncodeToString(sum.Sum(nil)); got != want.sha256 {
			return fmt.Errorf("%s has the SHA-256 %s, not the pinned %s", want.name, got, want.sha256)
		}
	}
	return nil
}
