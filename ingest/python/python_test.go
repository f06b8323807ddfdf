package python_test

import (
	"testing"

	"bizguard/ingest"
	"bizguard/ingest/python"
)

func TestReadsOldAndNewSyntax(t *testing.T) {
	for _, text := range []string{
		"print 'a', b\nprint >>sys.stderr, 'x'\nexec 'x = 1'\n",
		"try:\n    x = 0777 + 10L\nexcept IOError, e:\n    raise ValueError, 'no'\n",
		"if a <> b: x = `a` + ur'b'\n",
		"def f((a, b), c=1):\n\treturn a\n",
		"match p:\n    case [a, *_] if a: pass\n    case _: pass\n",
		"type A[T] = list[T]\nasync def f[T](a, /, *, b):\n    async with (x as y, z):\n        return [await i async for i in y if (j := i)]\n",
		"x = 1\r\nif x:\r\n    y = f'{x!r:>{w}}'\r\n",
	} {
		if f := ingest.Read("a.py", []byte(text)); len(f.Problems) > 0 {
			t.Errorf("%q: %v", text, f.Problems)
		}
	}
	if f := python.Read("a.py", "x = 1\ndef f(:\n    pass\n"); len(f.Problems) == 0 || f.Problems[0].Line != 2 {
		t.Errorf("want a syntax error on line 2, got %v", f.Problems)
	}
}

func TestInstalledPackagesAreNotRead(t *testing.T) {
	for path, wanted := range map[string]bool{
		"env/lib/python3.12/site-packages/a.py": false, "Env/Lib/site-packages/a/openapi.yaml": false, "venv/bin/activate_this.py": false,
		"shop/env/settings.py": true, "lib/python/a.py": true,
	} {
		if ingest.Wanted(path) != wanted {
			t.Errorf("Wanted(%s) is not %t", path, wanted)
		}
	}
}
