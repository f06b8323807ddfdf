#!/bin/sh
# Runs Neo4j Community in the foreground, on loopback and without a password, for development and tests.
# It needs Java 17 or 21, and Maven the first time.
#
#   run.sh [FOLDER]   keeps the database in FOLDER, by default one in the user's cache
#   run.sh --fetch    only fetches the jars
#
# NEO4J_PORT (7687), NEO4J_HTTP_PORT (7474, or "off"), NEO4J_HEAP (1g), NEO4J_PAGE_CACHE (512m),
# NEO4J_JAVA_OPTS and NEO4J_JARS (the cache folder) change the defaults.
set -eu

pom=$(dirname "$0")/pom.xml
cache=${NEO4J_JARS:-${XDG_CACHE_HOME:-$HOME/.cache}/bizguard-neo4j}
jars=$cache/$(cksum <"$pom" | cut -d' ' -f1)

# The folder appears whole or not at all, also when several tests fetch at once.
if [ ! -d "$jars/lib" ]; then
	echo "fetching Neo4j into $jars" >&2
	mkdir -p "$jars"
	partial=$(mktemp -d "$jars/partial.XXXXXX")
	mvn -B -q -f "$pom" org.apache.maven.plugins:maven-dependency-plugin:3.8.1:copy-dependencies \
		-DincludeScope=runtime -DoutputDirectory="$partial/lib" >&2 || { rm -rf "$partial"; exit 1; }
	mv "$partial/lib" "$jars/" 2>/dev/null || [ -d "$jars/lib" ]
	rm -rf "$partial"
fi
[ "${1:-}" != --fetch ] || exit 0

folder=${1:-$cache/database}
http_port=${NEO4J_HTTP_PORT:-7474}
http=true
if [ "$http_port" = off ]; then http=false http_port=7474; fi
mkdir -p "$folder/conf"
cat >"$folder/conf/neo4j.conf" <<EOF
server.default_listen_address=127.0.0.1
server.bolt.enabled=true
server.bolt.listen_address=127.0.0.1:${NEO4J_PORT:-7687}
server.bolt.advertised_address=127.0.0.1:${NEO4J_PORT:-7687}
server.http.enabled=$http
server.http.listen_address=127.0.0.1:$http_port
server.memory.pagecache.size=${NEO4J_PAGE_CACHE:-512m}
dbms.security.auth_enabled=false
dbms.security.allow_csv_import_from_file_urls=false
dbms.usage_report.enabled=false
client.allow_telemetry=false
db.tx_log.preallocate=false
db.tx_log.rotation.retention_policy=keep_none
EOF

echo "BIZGUARD_NEO4J_URI=bolt://127.0.0.1:${NEO4J_PORT:-7687}" >&2
# shellcheck disable=SC2086 # NEO4J_JAVA_OPTS is a list of words
exec java "-Xmx${NEO4J_HEAP:-1g}" -XX:+UseParallelGC ${NEO4J_JAVA_OPTS:-} \
	--add-opens=java.base/java.nio=ALL-UNNAMED --add-opens=java.base/java.io=ALL-UNNAMED \
	--add-opens=java.base/sun.nio.ch=ALL-UNNAMED -Dfile.encoding=UTF-8 -cp "$jars/lib/*" \
	org.neo4j.server.CommunityEntryPoint --home-dir="$folder" --config-dir="$folder/conf"
