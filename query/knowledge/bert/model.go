// Package bert runs a sentence-transformers model of the BERT or XLM-RoBERTa family in process.
//
// It reads the folder as Hugging Face lays it out: config.json, tokenizer.json, model.safetensors and, if they
// are there, sentence_bert_config.json and 1_Pooling/config.json. Other architectures, and models with a dense
// layer after the pooling, are refused.
package bert

import (
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"strings"
)

// Model turns text into vectors. It is safe for concurrent use.
type Model struct {
	config
	tokenizer *tokenizer
	weights   *safetensors
	// words stays on disk: it is most of the file, and a text needs a few rows.
	words                table
	positions, tokenType table
	norm                 layerNorm
	layers               []layer
}

type config struct {
	Type        string  `json:"model_type"`
	Activation  string  `json:"hidden_act"`
	Positioning string  `json:"position_embedding_type"`
	Width       int     `json:"hidden_size"`
	Inner       int     `json:"intermediate_size"`
	Heads       int     `json:"num_attention_heads"`
	Layers      int     `json:"num_hidden_layers"`
	Positions   int     `json:"max_position_embeddings"`
	Padding     int     `json:"pad_token_id"`
	Epsilon     float64 `json:"layer_norm_eps"`
	MaxTokens   int     `json:"max_seq_length"`
	FirstToken  bool    `json:"pooling_mode_cls_token"`
}

// firstPosition is where positions start: RoBERTa counts on from its padding token.
func (c config) firstPosition() int {
	if c.Type == "bert" {
		return 0
	}
	return c.Padding + 1
}

// Load opens the model in a folder.
func Load(dir string) (*Model, error) {
	m := &Model{}
	if err := m.readConfig(dir); err != nil {
		return nil, err
	}
	tokenized := make(chan error, 1)
	go func() {
		var err error
		m.tokenizer, err = loadTokenizer(filepath.Join(dir, "tokenizer.json"))
		tokenized <- err
	}()
	if err := errors.Join(m.readWeights(filepath.Join(dir, "model.safetensors")), <-tokenized); err != nil {
		return nil, errors.Join(err, m.Close())
	}
	return m, nil
}

// Close releases the weights' file.
func (m *Model) Close() error {
	if m.weights == nil {
		return nil
	}
	return m.weights.file.Close()
}

func (m *Model) readConfig(dir string) error {
	if err := readJSON(filepath.Join(dir, "config.json"), &m.config); err != nil {
		return err
	}
	var modules []struct{ Type string }
	for name, into := range map[string]any{"sentence_bert_config.json": &m.config, "1_Pooling/config.json": &m.config, "modules.json": &modules} {
		if err := readJSON(filepath.Join(dir, name), into); err != nil && !errors.Is(err, fs.ErrNotExist) {
			return err
		}
	}
	for _, module := range modules {
		if strings.HasSuffix(module.Type, ".Dense") {
			return fmt.Errorf("%s: a model with a dense layer after pooling cannot be run", dir)
		}
	}
	if m.Type != "bert" && m.Type != "xlm-roberta" || m.Activation != "gelu" || m.Positioning != "" && m.Positioning != "absolute" {
		return fmt.Errorf("%s: a %q model cannot be run, only bert and xlm-roberta with gelu and absolute positions", dir, m.Type)
	}
	if room := m.Positions - m.firstPosition(); m.MaxTokens == 0 || m.MaxTokens > room {
		m.MaxTokens = room
	}
	if min(m.Width, m.Inner, m.Heads, m.Layers, m.MaxTokens-2) < 1 || m.Width%m.Heads != 0 {
		return fmt.Errorf("%s: the sizes in config.json do not describe a model", dir)
	}
	return nil
}

func (m *Model) readWeights(path string) (err error) {
	if m.weights, err = openSafetensors(path); err != nil {
		return err
	}
	r := reader{from: m.weights}
	m.words = r.table("embeddings.word_embeddings.weight", m.Width)
	m.positions = r.table("embeddings.position_embeddings.weight", m.Width)
	m.tokenType = r.table("embeddings.token_type_embeddings.weight", m.Width)
	m.norm = r.layerNorm("embeddings.LayerNorm", m.Width, m.Epsilon)
	for i := 0; i < m.Layers && r.err == nil; i++ {
		prefix := fmt.Sprintf("encoder.layer.%d.", i)
		m.layers = append(m.layers, layer{
			query:         r.linear(prefix+"attention.self.query", m.Width, m.Width),
			key:           r.linear(prefix+"attention.self.key", m.Width, m.Width),
			value:         r.linear(prefix+"attention.self.value", m.Width, m.Width),
			mix:           r.linear(prefix+"attention.output.dense", m.Width, m.Width),
			attentionNorm: r.layerNorm(prefix+"attention.output.LayerNorm", m.Width, m.Epsilon),
			up:            r.linear(prefix+"intermediate.dense", m.Width, m.Inner),
			down:          r.linear(prefix+"output.dense", m.Inner, m.Width),
			outputNorm:    r.layerNorm(prefix+"output.LayerNorm", m.Width, m.Epsilon),
		})
	}
	return r.err
}

func readJSON(path string, into any) error {
	text, err := os.ReadFile(path)
	if err != nil {
		return err
	}
	if err := json.Unmarshal(text, into); err != nil {
		return fmt.Errorf("%s: %w", path, err)
	}
	return nil
}
