.PHONY: neo4j neo4j-jars

neo4j: ## Run Neo4j on bolt://127.0.0.1:7687 until interrupted
	deploy/neo4j/run.sh

neo4j-jars: ## Fetch Neo4j's jars without starting it
	deploy/neo4j/run.sh --fetch
