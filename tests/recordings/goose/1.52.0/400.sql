CREATE TABLE messages (
                id INTEGER PRIMARY KEY AUTOINCREMENT,
                message_id TEXT,
                session_id TEXT NOT NULL REFERENCES sessions(id),
                role TEXT NOT NULL,
                content_json TEXT NOT NULL,
                created_timestamp INTEGER NOT NULL,
                timestamp TIMESTAMP DEFAULT CURRENT_TIMESTAMP,
                tokens INTEGER,
                metadata_json TEXT
            );
INSERT INTO "messages" VALUES(1,'msg_131e7146-84b6-4bca-9f28-0467ce892712','20261231_1','user','[{"type":"text","text":"Run the job and tell me how it went"}]',1798716905,'2026-12-31 11:35:05',NULL,'{"userVisible":true,"agentVisible":true}');
INSERT INTO "messages" VALUES(2,'msg_cd450076-1dff-42fa-99e0-c04ea0e68ac9','20261231_1','user','[{"type":"text","text":"<turn-context>\n<current-time>2026-12-31 11:35:00 +00:00</current-time>\n<working-directory>/home/op/work</working-directory>\n</turn-context>"}]',1798716905,'2026-12-31 11:35:05',NULL,'{"userVisible":false,"agentVisible":true,"turnContext":true}');
INSERT INTO "messages" VALUES(3,'chatcmpl_270ff1eb153542438361b767','20261231_1','assistant','[{"type":"text","text":"Working."},{"type":"toolRequest","id":"call_c637e48b73254701b68e56d8","toolCall":{"status":"success","value":{"name":"shell","arguments":{"command":"sh job.sh"}}},"_meta":{"goose.toolCall.providerIndex":0,"goose_extension":"developer"}}]',1798716905,'2026-12-31 11:35:06',NULL,'{"userVisible":true,"agentVisible":true,"inference":{"provider":"openai","requestedModel":"gpt-4o"},"usage":{"inputTokens":1100,"outputTokens":31,"totalTokens":1131,"cost":0.00306,"costSource":"estimated","elapsedMs":7,"timeToFirstTokenMs":6}}');
INSERT INTO "messages" VALUES(4,'msg_17548eb7-5a14-4a5f-be31-093aebc3ba1b','20261231_1','user','[{"type":"toolResponse","id":"call_c637e48b73254701b68e56d8","toolResult":{"status":"success","value":{"resultType":"complete","content":[{"type":"text","text":"done","annotations":{"priority":0.0}}],"structuredContent":{"stdout":"done","stderr":"","exit_code":0},"isError":false}}}]',1798716905,'2026-12-31 11:35:06',NULL,'{"userVisible":true,"agentVisible":true}');
CREATE TABLE schema_version (
                version INTEGER PRIMARY KEY,
                applied_at TIMESTAMP DEFAULT CURRENT_TIMESTAMP
            );
INSERT INTO "schema_version" VALUES(16,'2026-12-31 11:35:04');
CREATE TABLE sessions (
                id TEXT PRIMARY KEY,
                name TEXT NOT NULL DEFAULT '',
                description TEXT NOT NULL DEFAULT '',
                user_set_name BOOLEAN DEFAULT FALSE,
                session_type TEXT NOT NULL DEFAULT 'user',
                working_dir TEXT NOT NULL,
                created_at TIMESTAMP DEFAULT CURRENT_TIMESTAMP,
                updated_at TIMESTAMP DEFAULT CURRENT_TIMESTAMP,
                extension_data TEXT DEFAULT '{}',
                total_tokens INTEGER,
                input_tokens INTEGER,
                output_tokens INTEGER,
                cache_read_tokens INTEGER,
                cache_write_tokens INTEGER,
                accumulated_total_tokens INTEGER,
                accumulated_input_tokens INTEGER,
                accumulated_output_tokens INTEGER,
                accumulated_cache_read_tokens INTEGER,
                accumulated_cache_write_tokens INTEGER,
                accumulated_cost REAL,
                schedule_id TEXT,
                recipe_json TEXT,
                user_recipe_values_json TEXT,
                provider_name TEXT,
                model_config_json TEXT,
                goose_mode TEXT NOT NULL DEFAULT 'auto',
                archived_at TIMESTAMP,
                project_id TEXT,
                parent_session_id TEXT
            );
INSERT INTO "sessions" VALUES('20261231_1','Run the job and tell me how it went','',0,'user','/home/op/work','2026-12-31 11:35:04','2026-12-31 11:35:06','{}',1131,1100,31,NULL,NULL,1131,1100,31,0,0,0.00306,NULL,NULL,NULL,'openai','{"model_name":"gpt-4o","temperature":null,"max_tokens":16384,"toolshim":false,"toolshim_model":null,"reasoning":false,"supports_vision":true}','auto',NULL,NULL,NULL);
CREATE TABLE usage_ledger (
                id INTEGER PRIMARY KEY AUTOINCREMENT,
                session_id TEXT NOT NULL REFERENCES sessions(id) ON DELETE CASCADE,
                created_timestamp INTEGER NOT NULL,
                model TEXT,
                input_tokens INTEGER,
                output_tokens INTEGER,
                total_tokens INTEGER,
                cache_read_tokens INTEGER,
                cache_write_tokens INTEGER,
                cost REAL,
                cost_source TEXT,
                is_compaction INTEGER DEFAULT 0
            );
INSERT INTO "usage_ledger" VALUES(1,'20261231_1',1798716905,'gpt-4o',1100,31,1131,NULL,NULL,0.00306,'estimated',0);
