package evidence

import (
	"path"
	"regexp"
	"slices"
	"strings"
	"sync"

	"bizguard/ingest/source"
)

type supportPatterns struct{ refusal, skip, pomNoise, pomPlugin, pomRunner, pomSetting, gradleTests, pytestSection, option *regexp.Regexp }

var support = sync.OnceValue(func() supportPatterns {
	return supportPatterns{
		refusal: regexp.MustCompile(`\b(?:assert\w*|verify\w*|andExpect\w*|raises|fail|throw|raise)\b`),
		skip: regexp.MustCompile(`@(?:[\w.]+\.)?(?:Disabled|Enabled|Ignore)\w*|\b(?:assum(?:e|ing)[A-Z]\w*|skip(?:if|If|Test)|pytest\.(?:mark\.)?skip|xfail|collect_ignore\w*|` +
			`TestExecutionExceptionHandler|InvocationInterceptor|ExecutionCondition|pytest_(?:runtest_(?:makereport|call|protocol)|pyfunc_call|collection_modifyitems|ignore_collect))\b`),
		pomNoise:      regexp.MustCompile(`(?s)<!--.*?-->|<version>.*?</version>`),
		pomPlugin:     regexp.MustCompile(`(?s)<plugin>.*?</plugin>`),
		pomRunner:     regexp.MustCompile(`(?s)(?:surefire|failsafe).*<configuration|(?:antrun|exec-maven|groovy|gmaven).*test|add-test-source|<test(?:Ex|In)cludes`),
		pomSetting:    regexp.MustCompile(`<(?:testSourceDirectory|testOutputDirectory|skipTests|test|groups|excludedGroups|argLine|maven\.test\.[\w.]+|surefire\.(?:ex|in)cludes\w*)>[^<]*`),
		gradleTests:   regexp.MustCompile(`(?m)^\s*(?:test|testing|sourceSets|compileTestJava)\s*[{.].*|^.*\btasks\b.*\b[tT]est\b.*`),
		pytestSection: regexp.MustCompile(`(?m)^\[(?:tool[.:])?pytest\b.*(?:\n(?:[^\[\n].*)?)*`),
		option:        regexp.MustCompile(`(?im)^.*(?:test|surefire|junit|javaagent).*`),
	}
})

// HelperWeakened is Weakened for test code that tests depend on: a helper, a base class or a conftest.py.
// Grown says that the edit only adds members, which can do harm only by skipping or by steering the runner.
func HelperWeakened(e source.Edit, grown bool) string {
	was, is := readTests(e.OldPath, e.Old).code, readTests(e.Path(), e.New).code
	gain := func(pattern *regexp.Regexp) int { return count(pattern, is) - count(pattern, was) }
	switch {
	case gain(support().skip) > 0 || !grown && gain(patterns().escape) > 0:
		return "lets it be skipped, or end without failing"
	case gain(support().refusal) < 0:
		return "removes an assertion"
	}
	return ""
}

// Assertions counts the places where test code can fail a test by itself.
func Assertions(path string, content []byte) int {
	return count(support().refusal, readTests(path, content).code)
}

// BuildRoot returns the folder whose tests a file sets up, or "" if it is no such file.
func BuildRoot(file string) string {
	if steering(file) == nil {
		return ""
	}
	for _, folder := range []string{"/.mvn/", "/src/"} {
		if root, _, inside := strings.Cut("/"+file, folder); inside {
			return path.Clean("." + root)
		}
	}
	return path.Dir(file)
}

// BuildAltered reports whether an edit to a build file alters which tests run, or how. Dependencies and versions do not.
func BuildAltered(e source.Edit) bool {
	read := func(file string, content []byte) []string {
		if parts := steering(file); parts != nil {
			return strings.Fields(strings.ReplaceAll(strings.Join(parts(string(source.Text(content))), " "), "<", " <"))
		}
		return nil
	}
	return e.Opaque != "" || !slices.Equal(read(e.OldPath, e.Old), read(e.NewPath, e.New))
}

// steering returns the function that finds what a build file says about tests.
func steering(file string) func(text string) []string {
	switch name := path.Base(file); {
	case name == "pom.xml":
		return pomSteering
	case strings.HasSuffix(name, ".gradle") || strings.HasSuffix(name, ".gradle.kts"):
		return gradleSteering
	case slices.Contains([]string{"pyproject.toml", "pytest.ini", ".pytest.ini", "pytest.toml", "setup.cfg", "tox.ini"}, name):
		return func(text string) []string {
			return support().pytestSection.FindAllString(readTests(".py", []byte(text)).code, -1)
		}
	case slices.Contains([]string{"maven.config", "jvm.config", "junit-platform.properties"}, name):
		return func(text string) []string {
			return support().option.FindAllString(readTests(".py", []byte(text)).code, -1)
		}
	case name == "gradlew" || name == "mvnw" || strings.HasPrefix(name, "org.junit."):
		return func(text string) []string { return []string{text} }
	}
	return nil
}

func pomSteering(text string) []string {
	p := support()
	text = p.pomNoise.ReplaceAllString(text, "")
	plugins := slices.DeleteFunc(p.pomPlugin.FindAllString(text, -1), func(plugin string) bool { return !p.pomRunner.MatchString(plugin) })
	return append(plugins, p.pomSetting.FindAllString(p.pomPlugin.ReplaceAllString(text, ""), -1)...)
}

// gradleSteering returns each statement about the test task, with the block that it opens.
func gradleSteering(text string) (parts []string) {
	text = readTests("", []byte(text)).code
	for at := support().gradleTests.FindStringIndex(text); at != nil; at = support().gradleTests.FindStringIndex(text) {
		end := at[1]
		for depth := strings.Count(text[at[0]:end], "{") - strings.Count(text[at[0]:end], "}"); depth > 0 && end < len(text); end++ {
			depth += strings.Count(text[end:end+1], "{") - strings.Count(text[end:end+1], "}")
		}
		parts, text = append(parts, text[at[0]:end]), text[end:]
	}
	return parts
}
