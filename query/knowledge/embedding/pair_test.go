package embedding

import (
	"fmt"
	"math"
	"net/http"
	"os"
	"path/filepath"
	"testing"

	"bizguard/query/knowledge/vectors"
)

func TestAPairWeighsTheCosinesOfBoth(t *testing.T) {
	answering := func(a, b string) Model {
		model, _ := Remote(serve(t, func(w http.ResponseWriter, _ *http.Request) {
			fmt.Fprintf(w, `{"data":[{"index":0,"embedding":%s},{"index":1,"embedding":%s}]}`, a, b)
		}), "m", "")
		return model
	}
	first, texts := answering("[1,0]", "[3,4]"), []string{"a", "b"}
	got, err := pair{first, answering("[0,0,1]", "[0,0,-1]")}.Embed(t.Context(), texts)
	if err != nil {
		t.Fatal(err)
	}
	if length, cosine := vectors.Dot(got[1], got[1]), vectors.Dot(got[0], got[1]); math.Abs(length-1)+math.Abs(cosine-(0.8*0.6-0.2)) > 1e-6 {
		t.Errorf("length %v, cosine %v", length, cosine)
	}
	if _, err := (pair{first, answering("[0]", "[0]")}).Embed(t.Context(), texts); err == nil {
		t.Error("the second model's fault was passed over")
	}
}

func TestTheSecondModelIsUsedOnceItIsThere(t *testing.T) {
	for _, name := range []string{"BIZGUARD_EMBEDDING_URL", "BIZGUARD_EMBEDDING_MODEL", "BIZGUARD_MODELS"} {
		t.Setenv(name, "")
	}
	cache := t.TempDir()
	install := func(name string) Model {
		dir := folder(cache, name)
		if err := os.MkdirAll(dir, 0o755); err != nil {
			t.Fatal(err)
		}
		if err := os.WriteFile(filepath.Join(dir, "model.safetensors"), nil, 0o600); err != nil {
			t.Fatal(err)
		}
		model, err := FromEnvironment(cache)
		if err != nil {
			t.Fatal(err)
		}
		return model
	}
	one, both := install(DefaultName), install(SecondName)
	if both.Name() != one.Name()+" + "+filepath.Base(SecondName) || both.ID() == one.ID() {
		t.Errorf("%s, then %s", one.Name(), both.Name())
	}
}
