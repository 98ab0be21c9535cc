BEGIN TRANSACTION;
CREATE TABLE accounts (
    name TEXT NOT NULL,
    role TEXT NOT NULL,
    groups TEXT NOT NULL,
    password_hash TEXT,
    disabled BOOLEAN NOT NULL,
    created_at DOUBLE NOT NULL,
    PRIMARY KEY (name)
);
INSERT INTO "accounts" VALUES('first','reviewer','["finance"]',NULL,0,1.79822089746504449846e+09);
INSERT INTO "accounts" VALUES('second','reviewer','["finance"]',NULL,0,1.79822089747512030601e+09);
CREATE TABLE business_keys (
    "key" TEXT NOT NULL,
    run_id TEXT NOT NULL,
    path TEXT NOT NULL,
    PRIMARY KEY ("key")
);
INSERT INTO "business_keys" VALUES('a9b829e1f1f078bd370a46d1b3857fdc4caabc7340a69a0f405057134b45f20b','1maq52q6gnkh2nta','(erased)');
INSERT INTO "business_keys" VALUES('168351e399cfd5502e160fd30b9e5a42279dd5015956d6602259d80c03acf4c0','1maq52qnq96awens','pay');
CREATE TABLE credentials (
    digest TEXT NOT NULL,
    id TEXT NOT NULL,
    kind TEXT NOT NULL,
    account TEXT NOT NULL,
    label TEXT NOT NULL,
    created_at DOUBLE NOT NULL,
    expires_at DOUBLE,
    PRIMARY KEY (digest)
);
CREATE TABLE events (
    run_id TEXT NOT NULL,
    number INTEGER NOT NULL,
    type TEXT NOT NULL,
    data TEXT NOT NULL,
    hash TEXT NOT NULL,
    PRIMARY KEY (run_id, number)
);
INSERT INTO "events" VALUES('1maq52q6gnkh2nta',1,'run_started','{"at":1893456000.0,"workflow":"reimburse","source":{"project":"/example","file":"tests/journal/released/expenses.py","module":"tests.journal.released.expenses","name":"reimburse"},"fingerprint":"a3b7d8298502937c","inputs":{"receipt":"d3db19361ade674d0866add66a0695bbba61b97927127ceeb086c8746d3c1d0e"},"files":"1ab7f1eab5dbe7beecab16147f1ae4345fcf7c12aa55d154a1cfab840bfd9df8","key":"303e2ebf4644dba0609d3a7d68b3bc41e24a82a3c0c0becd621e62846a4cc74e","model":"scripted","by":{"name":"clerk"}}','d0ccd7472493f0c5bbbd5fd76c24a3016c182c8a79a9501230a068df1fdc5da2');
INSERT INTO "events" VALUES('1maq52q6gnkh2nta',2,'step_finished','{"at":1893456000.0,"path":"read","kind":"code","inputs":{"receipt":"d3db19361ade674d0866add66a0695bbba61b97927127ceeb086c8746d3c1d0e"},"output":"c4ba613f056b94d1c4eb8469328cc8a8e36d9c00e018319a2972080bd42346de"}','b112ab8de1b7544e1571a74c05822fd65ba6ca06df6f49a22c26901b1727ebce');
INSERT INTO "events" VALUES('1maq52q6gnkh2nta',3,'model_step_started','{"at":1893456000.0,"path":"extract","inputs":{"text":"c4ba613f056b94d1c4eb8469328cc8a8e36d9c00e018319a2972080bd42346de","printed.text":"c4ba613f056b94d1c4eb8469328cc8a8e36d9c00e018319a2972080bd42346de"}}','a7d32789166d97ddda11e221e824c26fc4e40fb50c53bf407b3772e2941dc599');
INSERT INTO "events" VALUES('1maq52q6gnkh2nta',4,'model_called','{"at":1893456000.0,"path":"extract","attempt":1,"purpose":"answer","request":"3b08d859064f6567a38171429c9a33b961cbc160a0d71f14940072132f3d0904","answer":"a4b38495c298d8b6170f43457095f71e90d735de53245cb1dccc6de636e81e06","model":"scripted","stop":"done","input_tokens":14,"output_tokens":25,"cost":"0","seconds":0.0}','3b9c96bb6b0ce00f70cb63fa68e07219a4907302f2d2793af91305441b9ce318');
INSERT INTO "events" VALUES('1maq52q6gnkh2nta',5,'attempt_judged','{"at":1893456000.0,"path":"extract","attempt":1,"value":"10a06b7ef0c87bac09a411b5a9041316ef3648e6df4ad7b82d303594eaf72415","verdicts":"58ab7db67884b01886d461e74d17d802bd9f55d2278a41f86c22e0d802d18743"}','d75108443d895c03ce095b1ba9a661c2da80c747c2194f9ad349a25a37066fe2');
INSERT INTO "events" VALUES('1maq52q6gnkh2nta',6,'model_called','{"at":1893456000.0,"path":"extract","attempt":2,"purpose":"answer","request":"13b8a14767b9d54a3aa0596ce4e4897662ee730dee9bec7d55c8009c117212ca","answer":"c92edadb91f4fe6235a1960cbcc1c457a5699c422920da9c4a849e7ae4b14ac8","model":"scripted","stop":"done","input_tokens":66,"output_tokens":25,"cost":"0","seconds":0.0}','c3c0d598d979641829afce939870106cdd7d5ce6fde7b9d7f158a36eb3d506dc');
INSERT INTO "events" VALUES('1maq52q6gnkh2nta',7,'attempt_judged','{"at":1893456000.0,"path":"extract","attempt":2,"value":"35e1e978ae68db6e45ba199b3dd0e7b7e8a98e137743a23a204891afd4745bf9","verdicts":"1276a4ffa8903fd2e7f8b224893dd0026e329144716bf4fb4120cf0f054ee464"}','35cd4646ac76282e93ab94cada1fda9692246fd4d3669c294e3467c6c69a8571');
INSERT INTO "events" VALUES('1maq52q6gnkh2nta',8,'step_finished','{"at":1893456000.0,"path":"extract","kind":"model","inputs":{"text":"c4ba613f056b94d1c4eb8469328cc8a8e36d9c00e018319a2972080bd42346de","printed.text":"c4ba613f056b94d1c4eb8469328cc8a8e36d9c00e018319a2972080bd42346de"},"output":"35e1e978ae68db6e45ba199b3dd0e7b7e8a98e137743a23a204891afd4745bf9","fate":"repaired","tries":2}','6239fc0a028c6914e732fbcfbfcb7f7841e1d813b22ced7f4e9d966afbabb539');
INSERT INTO "events" VALUES('1maq52q6gnkh2nta',9,'effect_started','{"at":1893456000.0,"path":"each:extract.expenses[0d865b57dfac8f0b0dabc468fc389bb81a5e98f4c67740a753a2c5ac0c66860d]/reserve","inputs":{"expense":"e86d669025406f9e7cb1c8f11f24ca3353960941ea3e3dceb2181687fb7cfa33"},"key":"cb6f136ca1690d4e1e2c0ba37018c9b1b025d5d4f67f76aef272ec52d559af84","owner":"29682@example"}','5b04dc1bbd8d5fab0d8f9d9fe60d4695ce91cb65a6b66fd71957085034ec3644');
INSERT INTO "events" VALUES('1maq52q6gnkh2nta',10,'step_finished','{"at":1893456000.0,"path":"each:extract.expenses[0d865b57dfac8f0b0dabc468fc389bb81a5e98f4c67740a753a2c5ac0c66860d]/reserve","kind":"effect","inputs":{"expense":"e86d669025406f9e7cb1c8f11f24ca3353960941ea3e3dceb2181687fb7cfa33"},"output":"36b1f0c4ab1fea68258c9382e84d0f0044cb00cfbbc982b55a5593ac287d563e"}','a1a1ba9f027842790572c3fc09f5c7465a0d92d24ac1e781cc06c587e2115a7c');
INSERT INTO "events" VALUES('1maq52q6gnkh2nta',11,'effect_started','{"at":1893456000.0,"path":"each:extract.expenses[fff30cef1ff90d1ecd7c9b56a04c41fcce0b2b9f1e267f4e5faa16d004fffd58]/reserve","inputs":{"expense":"8755940a1d167ad2b78a0c6d6fa2a56e2f11904f8dd778dd29e8fedf8dcb2580"},"key":"4ffd70fa2b8e7b501b95e2f0d4e7499453c6f957a45d3973a839dca5fdb8bc47","owner":"29682@example"}','12acce5f8fee0036b4b9a4945bf5339df5766e54e27a6e6f1f86e788852718da');
INSERT INTO "events" VALUES('1maq52q6gnkh2nta',12,'step_finished','{"at":1893456000.0,"path":"each:extract.expenses[fff30cef1ff90d1ecd7c9b56a04c41fcce0b2b9f1e267f4e5faa16d004fffd58]/reserve","kind":"effect","inputs":{"expense":"8755940a1d167ad2b78a0c6d6fa2a56e2f11904f8dd778dd29e8fedf8dcb2580"},"output":"fff30cef1ff90d1ecd7c9b56a04c41fcce0b2b9f1e267f4e5faa16d004fffd58"}','3f6763b8e66a3ec4cbaa2ca83537e920990ec0c8dd6ff292bf45e0146b304d3a');
INSERT INTO "events" VALUES('1maq52q6gnkh2nta',13,'step_finished','{"at":1893456000.0,"path":"draft","kind":"code","inputs":{"claim":"35e1e978ae68db6e45ba199b3dd0e7b7e8a98e137743a23a204891afd4745bf9","reserved":"81a1398ca3f756afb4ceed63ae6bef4d23a6fe6f3042ce9823939d8d285fe180"},"output":"35e1e978ae68db6e45ba199b3dd0e7b7e8a98e137743a23a204891afd4745bf9"}','81717b6f40232fd63a1f8f3e032a09a5b60217b6e053da8a908de1e257ca7578');
INSERT INTO "events" VALUES('1maq52q6gnkh2nta',14,'task_opened','{"at":1893456000.0,"task":"t1t9m6nncave","path":"approve","kind":"approval","actions":["approve","reject"],"brief":"325c943348456a3d4ea8ff43ef68e817f652705252fa76f2ad5ab5599f546b41","inputs":{"value":"35e1e978ae68db6e45ba199b3dd0e7b7e8a98e137743a23a204891afd4745bf9"},"value":"35e1e978ae68db6e45ba199b3dd0e7b7e8a98e137743a23a204891afd4745bf9","value_schema":"eedbf8e44232d0b90210f5aba6a8f68e3678b07da5215f7e46f1e6a4bbba013c","policies":[{"group":"finance","quorum":2}]}','892e21368907e6642c313cdca67d1cd42b2f8820ae863e4ea6c79612944847a7');
INSERT INTO "events" VALUES('1maq52q6gnkh2nta',15,'run_paused','{"at":1893456000.0,"seconds":0.0}','b9a2e1913ac50de03b5dd69154f5b23dfe6b1c758837a7f53767986a73db4ef1');
INSERT INTO "events" VALUES('1maq52q6gnkh2nta',16,'task_voted','{"at":1893456000.0,"task":"t1t9m6nncave","action":"approve","by":{"name":"first","authenticated":true},"digest":"f09eb64905d8e6fd8955b7a37c946a42debdb0d1abb94dda6ffd341836a31bce"}','f49df2604805887b916dd296debc2104bfc54d445b3af5abe35a5f3b30191a71');
INSERT INTO "events" VALUES('1maq52q6gnkh2nta',17,'task_decided','{"at":1893456000.0,"task":"t1t9m6nncave","action":"approve","by":{"name":"second","authenticated":true},"digest":"f09eb64905d8e6fd8955b7a37c946a42debdb0d1abb94dda6ffd341836a31bce"}','a15aaa3951735cafbb88e8f828ed6f397fc2c9baf5cdecb12d47a820f6a5bd37');
INSERT INTO "events" VALUES('1maq52q6gnkh2nta',18,'run_continued','{"at":1893456000.0,"owner":"29682@example","fingerprint":"a3b7d8298502937c","launcher":null,"took_over":false}','17fbe0498f93da38ae0b699692b299cefff65d96feafc0330b545823e3e666cb');
INSERT INTO "events" VALUES('1maq52q6gnkh2nta',19,'step_finished','{"at":1893456000.0,"path":"approve","kind":"human","inputs":{"value":"35e1e978ae68db6e45ba199b3dd0e7b7e8a98e137743a23a204891afd4745bf9"},"output":"35e1e978ae68db6e45ba199b3dd0e7b7e8a98e137743a23a204891afd4745bf9","fate":"escalated"}','f0bcafcfefaed94855231fed88b32c4c3c410df7e823510102909bd4fe2a2f24');
INSERT INTO "events" VALUES('1maq52q6gnkh2nta',20,'effect_started','{"at":1893456000.0,"path":"pay","inputs":{"claim":"35e1e978ae68db6e45ba199b3dd0e7b7e8a98e137743a23a204891afd4745bf9","receipt":"d3db19361ade674d0866add66a0695bbba61b97927127ceeb086c8746d3c1d0e"},"key":"303e2ebf4644dba0609d3a7d68b3bc41e24a82a3c0c0becd621e62846a4cc74e","owner":"29682@example","key_digest":"a9b829e1f1f078bd370a46d1b3857fdc4caabc7340a69a0f405057134b45f20b"}','e11b5574b22469ce8b891a95d99d270bf87f662b4f1f27dadd5d5e13ea7aadf2');
INSERT INTO "events" VALUES('1maq52q6gnkh2nta',21,'step_finished','{"at":1893456000.0,"path":"pay","kind":"effect","inputs":{"claim":"35e1e978ae68db6e45ba199b3dd0e7b7e8a98e137743a23a204891afd4745bf9","receipt":"d3db19361ade674d0866add66a0695bbba61b97927127ceeb086c8746d3c1d0e"},"output":"165a5cb0e60f58e07928abd5d921f2eb69740c6d031050f104f3cdf899937fd6"}','1aca0ceddd8d7abdd0953c28592ee34dedc22750db9de5594198545d8e700436');
INSERT INTO "events" VALUES('1maq52q6gnkh2nta',22,'run_ended','{"at":1893456000.0,"status":"completed","output":"165a5cb0e60f58e07928abd5d921f2eb69740c6d031050f104f3cdf899937fd6"}','73265a165dbcdec74433d5c230b77a077ece170cc5ac4d6d959ea7bba223bda6');
INSERT INTO "events" VALUES('1maq52q6gnkh2nta',23,'run_erased','{"at":1893456000.0,"by":{"name":"officer"},"why":"request"}','6f90b1e6bccf63289835b2525b03f7fc15e0bb07a9fd9c82f3b58252635d5bd0');
INSERT INTO "events" VALUES('1maq52qhnn3ppj6k',1,'run_started','{"at":1893456000.0,"workflow":"reimburse","source":{"project":"/example","file":"tests/journal/released/expenses.py","module":"tests.journal.released.expenses","name":"reimburse"},"fingerprint":"a3b7d8298502937c","inputs":{"receipt":"6121f68ec74da2704095ac9a0fa12a3bb4c418d9dac5a2f15b320de0d79f65f8"},"files":"3a68908d6bc754386b159991329c489c78d965d947d5b87c3c263f87fcff1de8","key":"c520a94020da9243401117d6f1eb44966be2c59d154097872bb8032388cba7c7","model":"scripted","by":{"name":"clerk"}}','caa23da6ca1147823288596ba47f7a49b99254a3730b00bd8e57d9235f7e4adf');
INSERT INTO "events" VALUES('1maq52qhnn3ppj6k',2,'step_finished','{"at":1893456000.0,"path":"read","kind":"code","inputs":{"receipt":"6121f68ec74da2704095ac9a0fa12a3bb4c418d9dac5a2f15b320de0d79f65f8"},"output":"97f141a5e542ca29d311d8dc53e1bf9c3b4601e68fbe748ca8ea90a1a5afaba6"}','09faacd08709e0cc5f9d2ee97a387654ecf5c7cc3b64676d8473b93969f6bd84');
INSERT INTO "events" VALUES('1maq52qhnn3ppj6k',3,'model_step_started','{"at":1893456000.0,"path":"extract","inputs":{"text":"97f141a5e542ca29d311d8dc53e1bf9c3b4601e68fbe748ca8ea90a1a5afaba6","printed.text":"97f141a5e542ca29d311d8dc53e1bf9c3b4601e68fbe748ca8ea90a1a5afaba6"}}','4f440067dbc3bbf55201ffa70a4a5b797e47de9b20237dfa22ed2fbda8db2c75');
INSERT INTO "events" VALUES('1maq52qhnn3ppj6k',4,'model_called','{"at":1893456000.0,"path":"extract","attempt":1,"purpose":"answer","request":"080de8002893d2ac962219796376fe3a5d1b39cfdee9a7f0e2adac93e29711a2","answer":"d8ab527b3734eba824de645ad74fda953a5677c6e3feaebe98a0ae7ddf0a18eb","model":"scripted","stop":"done","input_tokens":14,"output_tokens":25,"cost":"0","seconds":0.0}','f0b56ff24398352e239892552b67329f0e68ea9feb24431664b567e6ea1769c8');
INSERT INTO "events" VALUES('1maq52qhnn3ppj6k',5,'attempt_judged','{"at":1893456000.0,"path":"extract","attempt":1,"value":"c01b412eed464056ff6f4e04c59a3997e07e63cb934cdd38aea84bf9c546ece5","verdicts":"6c7ebb2fd9621aeb63055bedb7977965a88e33c1b0be19a7aebd72335fc71880"}','4bc61e7b5b1eb3b37b933286297c6e452a678e3f6541b330f3446bfcf5233659');
INSERT INTO "events" VALUES('1maq52qhnn3ppj6k',6,'model_called','{"at":1893456000.0,"path":"extract","attempt":2,"purpose":"answer","request":"182ce33264b89f0bc91e645d478d47c7884502490a67ca5c595981e845a3e161","answer":"146f2494e556b02bbf694402c8242ff3e3723d1bce03c2f58a271650e2ee1bb9","model":"scripted","stop":"done","input_tokens":66,"output_tokens":25,"cost":"0","seconds":0.0}','77d36d458def6051cef5a96587667fd628841161a06e38e74f5ad91e5f0e0d3e');
INSERT INTO "events" VALUES('1maq52qhnn3ppj6k',7,'attempt_judged','{"at":1893456000.0,"path":"extract","attempt":2,"value":"b74c7e3d44d1218a1be02c6541cbcef4ded743aece0bb79e8bc268d82389cac7","verdicts":"711d40e717c2e7ff28d70593e8eda0c170f39e4177c03ae4c49c26315d408509"}','45d5bcdffc3300a9ea578470058fded1ddd4fd882a73453e7745e5c30fe96d55');
INSERT INTO "events" VALUES('1maq52qhnn3ppj6k',8,'step_finished','{"at":1893456000.0,"path":"extract","kind":"model","inputs":{"text":"97f141a5e542ca29d311d8dc53e1bf9c3b4601e68fbe748ca8ea90a1a5afaba6","printed.text":"97f141a5e542ca29d311d8dc53e1bf9c3b4601e68fbe748ca8ea90a1a5afaba6"},"output":"b74c7e3d44d1218a1be02c6541cbcef4ded743aece0bb79e8bc268d82389cac7","fate":"repaired","tries":2}','3616d8342061722d98b0c35fb54b0c5412396ee78dcecdd8a220c825fca09066');
INSERT INTO "events" VALUES('1maq52qhnn3ppj6k',9,'effect_started','{"at":1893456000.0,"path":"each:extract.expenses[edab8af74babda88ef8f448e645ae605ee9de00b642858d49902614798d729c5]/reserve","inputs":{"expense":"d2a64d13e1e75f1a46401447523901071a5c517cf14910d623a11f6ff63daa4a"},"key":"cd03bbf21285cbc894d0169bcdc5be7c140f52f9bb856e53df2bd00c0bf42efe","owner":"29682@example"}','5d269bea4fa83f155f928b6647b399aa4ed28ece05da8b6a16ef731518c3b732');
INSERT INTO "events" VALUES('1maq52qhnn3ppj6k',10,'step_finished','{"at":1893456000.0,"path":"each:extract.expenses[edab8af74babda88ef8f448e645ae605ee9de00b642858d49902614798d729c5]/reserve","kind":"effect","inputs":{"expense":"d2a64d13e1e75f1a46401447523901071a5c517cf14910d623a11f6ff63daa4a"},"output":"5dac3ec155faade1e464144f1680f61cc8cf593e0e522bd4113f053a592a71ab"}','4807fbff764e8eccdaa125f1105776ef2ab30f84ae4678317acae5c65dd3de4a');
INSERT INTO "events" VALUES('1maq52qhnn3ppj6k',11,'effect_started','{"at":1893456000.0,"path":"each:extract.expenses[bb73b2c58a4ac774b959ead2acbcaaeb704bd7cb70bf02f0b870b9941737adec]/reserve","inputs":{"expense":"d27760ccbf56326096418975e2ceca32de86614587086dc2af3b22484270a2ae"},"key":"9f2a30e165f4f1bf819b01de26aa28814d5b1dd89fbca905c4df90dc3e45f654","owner":"29682@example"}','ffed28ab28c6f5a01506ec1c7cfe4c9f21f47ba3fe5bb896056c544919636364');
INSERT INTO "events" VALUES('1maq52qhnn3ppj6k',12,'step_finished','{"at":1893456000.0,"path":"each:extract.expenses[bb73b2c58a4ac774b959ead2acbcaaeb704bd7cb70bf02f0b870b9941737adec]/reserve","kind":"effect","inputs":{"expense":"d27760ccbf56326096418975e2ceca32de86614587086dc2af3b22484270a2ae"},"output":"bb73b2c58a4ac774b959ead2acbcaaeb704bd7cb70bf02f0b870b9941737adec"}','2a2ef1c4732cc1faf95044fdc69483c3868715e38c90b3b02be7210dd3ef9399');
INSERT INTO "events" VALUES('1maq52qhnn3ppj6k',13,'step_finished','{"at":1893456000.0,"path":"draft","kind":"code","inputs":{"claim":"b74c7e3d44d1218a1be02c6541cbcef4ded743aece0bb79e8bc268d82389cac7","reserved":"1cea5dbea14fcffc6239f811279ebf91c34d3a581b17e62fb1c1738a695c237f"},"output":"b74c7e3d44d1218a1be02c6541cbcef4ded743aece0bb79e8bc268d82389cac7"}','1b087862d23962499e4af1f424de6fb485b8e35ff054fdca2dd05c3023a84bc6');
INSERT INTO "events" VALUES('1maq52qhnn3ppj6k',14,'task_opened','{"at":1893456000.0,"task":"t0fj2q1yr4qw","path":"approve","kind":"approval","actions":["approve","reject"],"brief":"0fdd3ba1f2236b1b8fbcb259ae3b7120eaf4eb23d59edde6e52a5219f08406fd","inputs":{"value":"b74c7e3d44d1218a1be02c6541cbcef4ded743aece0bb79e8bc268d82389cac7"},"value":"b74c7e3d44d1218a1be02c6541cbcef4ded743aece0bb79e8bc268d82389cac7","value_schema":"64075e794e130991ed8813e6176d4fa1b375c5c7aae10556bfa0d331f313331f","policies":[{"group":"finance","quorum":2}]}','e4f68134eb2f48d4d43a0da8762b1632639a50d23aa57f4d698d6bc4b46439bf');
INSERT INTO "events" VALUES('1maq52qhnn3ppj6k',15,'run_paused','{"at":1893456000.0,"seconds":0.0}','2637cf5feabccebde2c62ab50c3cb2c893e08e3b5f02c59f3606da29e26f89b8');
INSERT INTO "events" VALUES('1maq52qhnn3ppj6k',16,'task_voted','{"at":1893456000.0,"task":"t0fj2q1yr4qw","action":"approve","by":{"name":"first","authenticated":true},"digest":"5d96f1bc5d7894466526dc6d95f57b2f5b5c14ff2ec7ba4a02efd3214127a9f3"}','328f2281e540f1e4997f9d2438bbbb9e8df23ec0c427e63ca6deace2a51f38b0');
INSERT INTO "events" VALUES('1maq52qhnn3ppj6k',17,'task_decided','{"at":1893456000.0,"task":"t0fj2q1yr4qw","action":"approve","by":{"name":"second","authenticated":true},"digest":"5d96f1bc5d7894466526dc6d95f57b2f5b5c14ff2ec7ba4a02efd3214127a9f3"}','800c72f2537f66214b5abbd48a29bb8f9cb2c748645d406a28b50e852a1474d6');
INSERT INTO "events" VALUES('1maq52qhnn3ppj6k',18,'run_continued','{"at":1893456000.0,"owner":"29682@example","fingerprint":"a3b7d8298502937c","launcher":null,"took_over":false}','4bbb5017611b5fa2daeeb139543238598af1eaaa1f37a7e46427ca65e04b7494');
INSERT INTO "events" VALUES('1maq52qhnn3ppj6k',19,'step_finished','{"at":1893456000.0,"path":"approve","kind":"human","inputs":{"value":"b74c7e3d44d1218a1be02c6541cbcef4ded743aece0bb79e8bc268d82389cac7"},"output":"b74c7e3d44d1218a1be02c6541cbcef4ded743aece0bb79e8bc268d82389cac7","fate":"escalated"}','fa7217f834c63105cf8ad2b3f006b4e4f596c5221d134abd89476c744710da04');
INSERT INTO "events" VALUES('1maq52qhnn3ppj6k',20,'effect_started','{"at":1893456000.0,"path":"pay","inputs":{"claim":"b74c7e3d44d1218a1be02c6541cbcef4ded743aece0bb79e8bc268d82389cac7","receipt":"6121f68ec74da2704095ac9a0fa12a3bb4c418d9dac5a2f15b320de0d79f65f8"},"key":"c520a94020da9243401117d6f1eb44966be2c59d154097872bb8032388cba7c7","owner":"29682@example","key_digest":"168351e399cfd5502e160fd30b9e5a42279dd5015956d6602259d80c03acf4c0"}','4f9d3c961c0ddc94dfa41e41a01a03bcf73a0b169b018cf786d0f3f77bff81cf');
INSERT INTO "events" VALUES('1maq52qhnn3ppj6k',21,'step_finished','{"at":1893456000.0,"path":"pay","kind":"effect","inputs":{"claim":"b74c7e3d44d1218a1be02c6541cbcef4ded743aece0bb79e8bc268d82389cac7","receipt":"6121f68ec74da2704095ac9a0fa12a3bb4c418d9dac5a2f15b320de0d79f65f8"},"output":"94cc8d12427bb65f5c71829b1322f57ebfcab15edbcda5cf9982812135ad896c"}','f77cd6b0cababd0947109169679ff9241fd8e57539e89e193f2ff1676d860f9b');
INSERT INTO "events" VALUES('1maq52qhnn3ppj6k',22,'run_ended','{"at":1893456000.0,"status":"completed","output":"94cc8d12427bb65f5c71829b1322f57ebfcab15edbcda5cf9982812135ad896c"}','073cd85cc707cd30f079e93a45adf0bfcc935c9c163c90b68990d6eabaeb654e');
INSERT INTO "events" VALUES('1maq52qhnn3ppj6k',23,'run_forked','{"at":1893456000.0,"into":"1maq52qnq96awens"}','fad2cc760f7e647abe97d4ce540bfbc46cbd1d4bf849c1979d7b2b6fc559af53');
INSERT INTO "events" VALUES('1maq52qnq96awens',1,'run_started','{"at":1893456000.0,"workflow":"reimburse","source":{"project":"/example","file":"tests/journal/released/expenses.py","module":"tests.journal.released.expenses","name":"reimburse"},"fingerprint":"a3b7d8298502937c","inputs":{"receipt":"de9c75f28095c4ed1b22bb32e9637b557c53b7c13ec05fa388e7a8f28c8102b7"},"files":"5f186ac9d762b3d16d92e35d2cdb6dc9a1cca9bcfe0323e165a02287ef8c920c","model":"scripted","by":{"name":"clerk"},"lineage":"ace87c5586baeac3d11dd802443d6af36846678520e702ef858f719113236557"}','50baad10679d1e3b06c89a27a86f194cfbc855bd1471d904b433e60fcf904539');
INSERT INTO "events" VALUES('1maq52qnq96awens',2,'step_finished','{"at":1893456000.0,"path":"read","kind":"code","inputs":{"receipt":"de9c75f28095c4ed1b22bb32e9637b557c53b7c13ec05fa388e7a8f28c8102b7"},"output":"1b77cd0f52954cf9079835394ef0831b99ee63600fd60c2db12cb275f34857e2","via":"fork"}','d8c7584d2fa5ee19e0d4b31c7dc732dd0fb7042e6a61a9822be20f1b2bf81f82');
INSERT INTO "events" VALUES('1maq52qnq96awens',3,'step_finished','{"at":1893456000.0,"path":"extract","kind":"model","inputs":{"text":"1b77cd0f52954cf9079835394ef0831b99ee63600fd60c2db12cb275f34857e2","printed.text":"1b77cd0f52954cf9079835394ef0831b99ee63600fd60c2db12cb275f34857e2"},"output":"95b2a097079bc94a115be49edb1f52acae5deb8d81b827e9407c7459873f852f","fate":"repaired","tries":2,"via":"fork"}','272b5d3aef476fb349b71083b130c2bd784a39347559cd3f5d5aa44de2a012a1');
INSERT INTO "events" VALUES('1maq52qnq96awens',4,'step_finished','{"at":1893456000.0,"path":"draft","kind":"code","inputs":{"claim":"95b2a097079bc94a115be49edb1f52acae5deb8d81b827e9407c7459873f852f","reserved":"c84f269c4d1806de4aa3c7e0e1b0e4ce03bc2aa9d1bb399193f9b1b3ded0332b"},"output":"95b2a097079bc94a115be49edb1f52acae5deb8d81b827e9407c7459873f852f","via":"fork"}','77822dd437df9deb2fbb3292b8b2601a37e8698d07effe5d43488b141f2581b1');
INSERT INTO "events" VALUES('1maq52qnq96awens',5,'step_finished','{"at":1893456000.0,"path":"approve","kind":"human","inputs":{"value":"95b2a097079bc94a115be49edb1f52acae5deb8d81b827e9407c7459873f852f"},"output":"95b2a097079bc94a115be49edb1f52acae5deb8d81b827e9407c7459873f852f","fate":"escalated","via":"fork"}','8e4884a8d1c18cce633985db2e331980426e9dec23bb554d7c23367292e6b077');
INSERT INTO "events" VALUES('1maq52qnq96awens',6,'effect_started','{"at":1893456000.0,"path":"each:extract.expenses[735346d2cb10ff9e6b120739d6af8da442702e24be89d02be7e8cc37f3ffc9ef]/reserve","inputs":{"expense":"c05081aa321dcfffd17d4accd88bc05e0fb882132d84e733c602df83bf995dc8"},"key":"535bbcfb8a98f872bc1815ebc7c1e76e73fa0d561af4bfe43d71b5a5be3d326a","owner":"29682@example"}','355e472ab0d8e0e40ae09e242360454d4f9584f38ad0d2e7178ceee68be91900');
INSERT INTO "events" VALUES('1maq52qnq96awens',7,'step_finished','{"at":1893456000.0,"path":"each:extract.expenses[735346d2cb10ff9e6b120739d6af8da442702e24be89d02be7e8cc37f3ffc9ef]/reserve","kind":"effect","inputs":{"expense":"c05081aa321dcfffd17d4accd88bc05e0fb882132d84e733c602df83bf995dc8"},"output":"624322a6e3419ebb40dc1514b96627934f70506c4e5b8cf6c57da84f15b82006","via":"fork"}','557879aed6a432e018c99eb6e1356d773b74069e9c0fdca1fee8560ed8e4fa00');
INSERT INTO "events" VALUES('1maq52qnq96awens',8,'effect_started','{"at":1893456000.0,"path":"each:extract.expenses[1ee3170d4dec7c52ea09983d22f91750bd7164143191d6a577abeced5264c99e]/reserve","inputs":{"expense":"7a7652b1e47d171345b1ac4df9ad4d4e2a1adf6a0ef215246c2c8036d42838d8"},"key":"d6a3f5e3c0e717a07dd65538c2664d56ace04d8d9fe50d0ef6a0491827672ef5","owner":"29682@example"}','c97118023ef8e2e15c0c18d37d478edceb29e4985acbcbd89ef060286c1f5562');
INSERT INTO "events" VALUES('1maq52qnq96awens',9,'step_finished','{"at":1893456000.0,"path":"each:extract.expenses[1ee3170d4dec7c52ea09983d22f91750bd7164143191d6a577abeced5264c99e]/reserve","kind":"effect","inputs":{"expense":"7a7652b1e47d171345b1ac4df9ad4d4e2a1adf6a0ef215246c2c8036d42838d8"},"output":"1ee3170d4dec7c52ea09983d22f91750bd7164143191d6a577abeced5264c99e","via":"fork"}','7317cc5c69f1700170ae145422e730d53245d8b1f2ecfa50d2b4238e2f48ea04');
INSERT INTO "events" VALUES('1maq52qnq96awens',10,'effect_started','{"at":1893456000.0,"path":"pay","inputs":{"claim":"95b2a097079bc94a115be49edb1f52acae5deb8d81b827e9407c7459873f852f","receipt":"de9c75f28095c4ed1b22bb32e9637b557c53b7c13ec05fa388e7a8f28c8102b7"},"key":"d5d2884ea78f157417691535b276d79ed8c637aa6f71c4d94721710aa253d38c","owner":"29682@example","key_digest":"168351e399cfd5502e160fd30b9e5a42279dd5015956d6602259d80c03acf4c0"}','2a7a6d5a2f933535f93025d3e69712d4aec77f8c69e08b49bb6bc670eb06925e');
INSERT INTO "events" VALUES('1maq52qnq96awens',11,'step_finished','{"at":1893456000.0,"path":"pay","kind":"effect","inputs":{"claim":"95b2a097079bc94a115be49edb1f52acae5deb8d81b827e9407c7459873f852f","receipt":"de9c75f28095c4ed1b22bb32e9637b557c53b7c13ec05fa388e7a8f28c8102b7"},"output":"827673410962aa465168e70be2a431ec6f4032647c7f6629f69c7b371fb41ea4","via":"fork"}','3258670fa32972d47d0a875c6c98e19bdad1ab83eae283f71545816b279494e0');
INSERT INTO "events" VALUES('1maq52qnq96awens',12,'run_continued','{"at":1893456000.0,"owner":"29682@example","fingerprint":"a3b7d8298502937c","launcher":null,"took_over":false}','6930a516e7ae8939bba21557e92577a2ef9c3ed662fd404d7009ab889facd148');
INSERT INTO "events" VALUES('1maq52qnq96awens',13,'run_ended','{"at":1893456000.0,"status":"completed","output":"827673410962aa465168e70be2a431ec6f4032647c7f6629f69c7b371fb41ea4"}','93523c176484012e6abd2fe8a260ce56eaf58cea118731a7ccff23dc02b7c93d');
INSERT INTO "events" VALUES('1maq52qpf2nmc6qk',1,'run_started','{"at":1893456000.0,"workflow":"reimburse","source":{"project":"/example","file":"tests/journal/released/expenses.py","module":"tests.journal.released.expenses","name":"reimburse"},"fingerprint":"a3b7d8298502937c","inputs":{"receipt":"37542a6833cfcff88c278ccd4d34315ffa207d02c0a91e4f80e2041aac178db0"},"files":"02b828d9d93fe1d416f4afb574f62c99a4504137f2c775b5f00ec2e62e351051","key":"a1a2a6b6ab79830eb6c778c4c7eb86b98fd759c837700577b20f33fc5050b0d7","model":"scripted","by":{"name":"clerk"}}','fc2862bc8e12053d3bd0e150e0905a1bc7c7aa6665b558add6559a5d9fe585be');
INSERT INTO "events" VALUES('1maq52qpf2nmc6qk',2,'step_finished','{"at":1893456000.0,"path":"read","kind":"code","inputs":{"receipt":"37542a6833cfcff88c278ccd4d34315ffa207d02c0a91e4f80e2041aac178db0"},"output":"70a211281673afde87a523485799757ef2a1d8032058b6fafe2f063424a73a12"}','9c32658840c36d06a8969e516d54598bf0aa6bedf51db1880110066c52793d86');
INSERT INTO "events" VALUES('1maq52qpf2nmc6qk',3,'model_step_started','{"at":1893456000.0,"path":"extract","inputs":{"text":"70a211281673afde87a523485799757ef2a1d8032058b6fafe2f063424a73a12","printed.text":"70a211281673afde87a523485799757ef2a1d8032058b6fafe2f063424a73a12"}}','a58e6902ff10eab49446bda2d6e673e69c521302d1e84a3b2ed389881533ab02');
INSERT INTO "events" VALUES('1maq52qpf2nmc6qk',4,'model_called','{"at":1893456000.0,"path":"extract","attempt":1,"purpose":"answer","request":"7fc2328135769e6e2ee8eb6e7dd65aa4696969d822b36a93d21619f125cef207","answer":"1202a964f4da42600544f59e7ab2036a33bd535bba5e60fc8a64505a2c6cec87","model":"scripted","stop":"done","input_tokens":14,"output_tokens":25,"cost":"0","seconds":0.0}','84c6299c9531fb80c3b98d6269e48b139d0487afcf3fa346454abc07fa5fa52d');
INSERT INTO "events" VALUES('1maq52qpf2nmc6qk',5,'attempt_judged','{"at":1893456000.0,"path":"extract","attempt":1,"value":"f5fcc5947f474b4ede53e673f26f3ad1f3a9424da6c8671768cf1919df7dac24","verdicts":"dc07fc7850d4f9d06f5f968667bc1c2e6ea462f011cbf4aa1fbbfe482f58084c"}','8789747bc84d3a15fa356ad0385423040136668fced7ccd2f0489163290a79ba');
INSERT INTO "events" VALUES('1maq52qpf2nmc6qk',6,'model_called','{"at":1893456000.0,"path":"extract","attempt":2,"purpose":"answer","request":"4758865405b79953eb92d74a8fba82b44f6f1e73f7a9f9976151a8704d717220","answer":"bdab4438f6bec94f0b002796caab9fba64646f4045fedaf3b16b34187736baea","model":"scripted","stop":"done","input_tokens":66,"output_tokens":25,"cost":"0","seconds":0.0}','a6c6685219030c6442fa640e70f8465560e153d745349fbf04cdd401459b84ba');
INSERT INTO "events" VALUES('1maq52qpf2nmc6qk',7,'attempt_judged','{"at":1893456000.0,"path":"extract","attempt":2,"value":"2592c389f98d0ba79cd11d6b73802f7bab1d87baf6fcb8b0d8ab74ff86712fa6","verdicts":"03908f4582e0b160c4b8b873ab8ee93f83462e701edb06ef286625eb60fa0be9"}','e38eed1e4efacf7c43acfe4ecd57aec17d4cce3400e3910d3d8b195444b56f3d');
INSERT INTO "events" VALUES('1maq52qpf2nmc6qk',8,'step_finished','{"at":1893456000.0,"path":"extract","kind":"model","inputs":{"text":"70a211281673afde87a523485799757ef2a1d8032058b6fafe2f063424a73a12","printed.text":"70a211281673afde87a523485799757ef2a1d8032058b6fafe2f063424a73a12"},"output":"2592c389f98d0ba79cd11d6b73802f7bab1d87baf6fcb8b0d8ab74ff86712fa6","fate":"repaired","tries":2}','53b2997424b0b38a5ce5035d4b362f1b5d4593f6432ee947a363d064883fb4a7');
INSERT INTO "events" VALUES('1maq52qpf2nmc6qk',9,'effect_started','{"at":1893456000.0,"path":"each:extract.expenses[717f5ef471d7bd6c24c21fb409740681ae38167c169705726e2bd8119c463b27]/reserve","inputs":{"expense":"e244e2f2b1a78068d602a64a0329cf1798d54167ef67d6a86c3ba50d900b3b55"},"key":"54a93531745db8d2cd8d2e5a6a5f96ae0d3c9abaf2bb0813a36c2ffbc6caeded","owner":"29682@example"}','34a58b384c3160b3bf005fb9b5e310c3c44bbdfe5d355071c6a930a73163c63b');
INSERT INTO "events" VALUES('1maq52qpf2nmc6qk',10,'step_finished','{"at":1893456000.0,"path":"each:extract.expenses[717f5ef471d7bd6c24c21fb409740681ae38167c169705726e2bd8119c463b27]/reserve","kind":"effect","inputs":{"expense":"e244e2f2b1a78068d602a64a0329cf1798d54167ef67d6a86c3ba50d900b3b55"},"output":"20986655e41b8adf96c2ecb123173f5ccd136a0c69fc4663078092bab37993c3"}','5bde4f9148832e6e3b70b0171ad070445b10edf245fc06adc40985e0821b1b13');
INSERT INTO "events" VALUES('1maq52qpf2nmc6qk',11,'effect_started','{"at":1893456000.0,"path":"each:extract.expenses[020ebc5cd4aceb7972295f602641c7c2edc9570259b32ad291f43e14c6736e59]/reserve","inputs":{"expense":"135a26f986966ac428ef07ecb6721b68c16ccd94ff7e3e065b72d84d47539900"},"key":"b7a708ffe91c769fed3cf9524d2f7a3bf2bd888ccd5d9abfbb95ec073a7d8a4e","owner":"29682@example"}','b94ae8682cb6dc5e2f8e321ca3ae64bc6bc8fb4fa91a288d431966112c69c6ec');
INSERT INTO "events" VALUES('1maq52qpf2nmc6qk',12,'step_finished','{"at":1893456000.0,"path":"each:extract.expenses[020ebc5cd4aceb7972295f602641c7c2edc9570259b32ad291f43e14c6736e59]/reserve","kind":"effect","inputs":{"expense":"135a26f986966ac428ef07ecb6721b68c16ccd94ff7e3e065b72d84d47539900"},"output":"020ebc5cd4aceb7972295f602641c7c2edc9570259b32ad291f43e14c6736e59"}','96440d98ee2197e2a25f8c4a9fc70e8d91aacf43f5091cf67d1d16bfd4f089e4');
INSERT INTO "events" VALUES('1maq52qpf2nmc6qk',13,'step_finished','{"at":1893456000.0,"path":"draft","kind":"code","inputs":{"claim":"2592c389f98d0ba79cd11d6b73802f7bab1d87baf6fcb8b0d8ab74ff86712fa6","reserved":"87dc2fbe3ebb2a33a99b00768c1b79192b36c6c6b370bcb2bd4f9bbfd6f7b280"},"output":"2592c389f98d0ba79cd11d6b73802f7bab1d87baf6fcb8b0d8ab74ff86712fa6"}','7ecf6aed6bfcb51014482808a045d021e0231c76eb625419a88306c86ca05637');
INSERT INTO "events" VALUES('1maq52qpf2nmc6qk',14,'task_opened','{"at":1893456000.0,"task":"tqdxfka1nd8c","path":"approve","kind":"approval","actions":["approve","reject"],"brief":"50206caa640cb231a2bddc3ec790d24026d9e92af761c6c0b05602d90f44652d","inputs":{"value":"2592c389f98d0ba79cd11d6b73802f7bab1d87baf6fcb8b0d8ab74ff86712fa6"},"value":"2592c389f98d0ba79cd11d6b73802f7bab1d87baf6fcb8b0d8ab74ff86712fa6","value_schema":"8754dc70b8d9885f58f1c4d282035c106729088a1c96e6d441e53500a9cac6e9","policies":[{"group":"finance","quorum":2}]}','c776a39f0c09bd9ca1fa6c72053ddc00ac2c934d594b0e1d5bc3b872f65b58e7');
INSERT INTO "events" VALUES('1maq52qpf2nmc6qk',15,'run_paused','{"at":1893456000.0,"seconds":0.0}','853cd212821027e51f246b08e16d1f23ba533ce1a56e1b1fc2af128dc045cf00');
INSERT INTO "events" VALUES('1maq52qpf2nmc6qk',16,'task_voted','{"at":1893456000.0,"task":"tqdxfka1nd8c","action":"approve","by":{"name":"first","authenticated":true},"digest":"41997229c0f027d1fb09e9abe46f123a0844ffaaaf3828e839c603a573c761c2"}','4724abc310315bfea4cc8e6eb5493c113f4f78afe292b3a203a67bc1ff7a09f1');
CREATE TABLE files (
    digest TEXT NOT NULL,
    content BLOB NOT NULL,
    PRIMARY KEY (digest)
);
INSERT INTO "files" VALUES('8c066589f71b44d71192266db7951e44b19df20d15372bdbd2b10e9f7d8a276c',X'5265636569707420522D320A436166C3A920342E35300A547261696E2032372E38300A');
INSERT INTO "files" VALUES('9156d29c7a71b33dfb1ec99a85ce8ea7b5b71cf8aca977a3054f4d4608ebc006',X'5265636569707420522D330A436166C3A920342E35300A547261696E2032372E38300A');
CREATE TABLE handrail_version (
    version_num VARCHAR(32) NOT NULL,
    CONSTRAINT handrail_version_pkc PRIMARY KEY (version_num)
);
INSERT INTO "handrail_version" VALUES('0001');
CREATE TABLE notices (
    id TEXT NOT NULL,
    channel TEXT NOT NULL,
    kind TEXT NOT NULL,
    run_id TEXT NOT NULL,
    task_id TEXT,
    at DOUBLE NOT NULL,
    next_at DOUBLE NOT NULL,
    tries INTEGER NOT NULL,
    PRIMARY KEY (id)
);
INSERT INTO "notices" VALUES('0a29cb582f9988dc4dd0bc469b039c84','people','task.opened','1maq52qhnn3ppj6k','t0fj2q1yr4qw',1893456000.0,0.0,0);
INSERT INTO "notices" VALUES('e1fd280bcc891b73742f52d133ddd533','prefect','task.opened','1maq52qhnn3ppj6k','t0fj2q1yr4qw',1893456000.0,0.0,0);
INSERT INTO "notices" VALUES('3a69e3f405ab76a1cc32a5e44fd3fa8c','people','task.decided','1maq52qhnn3ppj6k','t0fj2q1yr4qw',1893456000.0,0.0,0);
INSERT INTO "notices" VALUES('da1a370401e3d074e3614313a0651d7b','prefect','task.decided','1maq52qhnn3ppj6k','t0fj2q1yr4qw',1893456000.0,0.0,0);
INSERT INTO "notices" VALUES('a2ff85421e3217373330041d3d429b48','people','task.opened','1maq52qpf2nmc6qk','tqdxfka1nd8c',1893456000.0,0.0,0);
INSERT INTO "notices" VALUES('1ad3eef6df089982fd767915d9bb7722','prefect','task.opened','1maq52qpf2nmc6qk','tqdxfka1nd8c',1893456000.0,0.0,0);
CREATE TABLE run_files (
    run_id TEXT NOT NULL,
    digest TEXT NOT NULL,
    PRIMARY KEY (run_id, digest)
);
INSERT INTO "run_files" VALUES('1maq52qhnn3ppj6k','8c066589f71b44d71192266db7951e44b19df20d15372bdbd2b10e9f7d8a276c');
INSERT INTO "run_files" VALUES('1maq52qnq96awens','8c066589f71b44d71192266db7951e44b19df20d15372bdbd2b10e9f7d8a276c');
INSERT INTO "run_files" VALUES('1maq52qpf2nmc6qk','9156d29c7a71b33dfb1ec99a85ce8ea7b5b71cf8aca977a3054f4d4608ebc006');
CREATE TABLE run_values (
    run_id TEXT NOT NULL,
    digest TEXT NOT NULL,
    data TEXT NOT NULL,
    PRIMARY KEY (run_id, digest)
);
INSERT INTO "run_values" VALUES('1maq52qhnn3ppj6k','6121f68ec74da2704095ac9a0fa12a3bb4c418d9dac5a2f15b320de0d79f65f8','"handrail-file:8c066589f71b44d71192266db7951e44b19df20d15372bdbd2b10e9f7d8a276c/R-2.txt"');
INSERT INTO "run_values" VALUES('1maq52qhnn3ppj6k','3a68908d6bc754386b159991329c489c78d965d947d5b87c3c263f87fcff1de8','[{"digest":"8c066589f71b44d71192266db7951e44b19df20d15372bdbd2b10e9f7d8a276c","name":"R-2.txt","original":"/example/R-2.txt"}]');
INSERT INTO "run_values" VALUES('1maq52qhnn3ppj6k','c520a94020da9243401117d6f1eb44966be2c59d154097872bb8032388cba7c7','"R-2"');
INSERT INTO "run_values" VALUES('1maq52qhnn3ppj6k','97f141a5e542ca29d311d8dc53e1bf9c3b4601e68fbe748ca8ea90a1a5afaba6','"Receipt R-2\nCafé 4.50\nTrain 27.80\n"');
INSERT INTO "run_values" VALUES('1maq52qhnn3ppj6k','080de8002893d2ac962219796376fe3a5d1b39cfdee9a7f0e2adac93e29711a2','{"system":null,"messages":[{"role":"user","text":"List the expenses.\n\nReceipt R-2\nCafé 4.50\nTrain 27.80\n"}],"answer_schema":{"$defs":{"Expense":{"properties":{"label":{"title":"Label","type":"string"},"amount":{"anyOf":[{"type":"number"},{"type":"string"}],"title":"Amount"}},"required":["label","amount"],"title":"Expense","type":"object"}},"properties":{"number":{"title":"Number","type":"string"},"expenses":{"items":{"$ref":"#/$defs/Expense"},"title":"Expenses","type":"array"}},"required":["number","expenses"],"title":"Claim","type":"object"},"max_tokens":null}');
INSERT INTO "run_values" VALUES('1maq52qhnn3ppj6k','d8ab527b3734eba824de645ad74fda953a5677c6e3feaebe98a0ae7ddf0a18eb','"{\"number\":\"R-2\",\"expenses\":[{\"label\":\"Café\",\"amount\":\"4.50\"},{\"label\":\"Train\",\"amount\":\"72.80\"}]}"');
INSERT INTO "run_values" VALUES('1maq52qhnn3ppj6k','c01b412eed464056ff6f4e04c59a3997e07e63cb934cdd38aea84bf9c546ece5','{"number":"R-2","expenses":[{"label":"Café","amount":"4.50"},{"label":"Train","amount":"72.80"}]}');
INSERT INTO "run_values" VALUES('1maq52qhnn3ppj6k','6c7ebb2fd9621aeb63055bedb7977965a88e33c1b0be19a7aebd72335fc71880','[{"check":"printed","outcome":"failed","problems":[{"message":"72.80 is not printed."}]}]');
INSERT INTO "run_values" VALUES('1maq52qhnn3ppj6k','182ce33264b89f0bc91e645d478d47c7884502490a67ca5c595981e845a3e161','{"system":null,"messages":[{"role":"user","text":"List the expenses.\n\nReceipt R-2\nCafé 4.50\nTrain 27.80\n\n\nAn earlier answer was not accepted.\nIt was: {\"number\":\"R-2\",\"expenses\":[{\"label\":\"Café\",\"amount\":\"4.50\"},{\"label\":\"Train\",\"amount\":\"72.80\"}]}\nWhat is wrong:\n- 72.80 is not printed.\nGive a corrected answer."}],"answer_schema":{"$defs":{"Expense":{"properties":{"label":{"title":"Label","type":"string"},"amount":{"anyOf":[{"type":"number"},{"type":"string"}],"title":"Amount"}},"required":["label","amount"],"title":"Expense","type":"object"}},"properties":{"number":{"title":"Number","type":"string"},"expenses":{"items":{"$ref":"#/$defs/Expense"},"title":"Expenses","type":"array"}},"required":["number","expenses"],"title":"Claim","type":"object"},"max_tokens":null}');
INSERT INTO "run_values" VALUES('1maq52qhnn3ppj6k','146f2494e556b02bbf694402c8242ff3e3723d1bce03c2f58a271650e2ee1bb9','"{\"number\":\"R-2\",\"expenses\":[{\"label\":\"Café\",\"amount\":\"4.50\"},{\"label\":\"Train\",\"amount\":\"27.80\"}]}"');
INSERT INTO "run_values" VALUES('1maq52qhnn3ppj6k','b74c7e3d44d1218a1be02c6541cbcef4ded743aece0bb79e8bc268d82389cac7','{"number":"R-2","expenses":[{"label":"Café","amount":"4.50"},{"label":"Train","amount":"27.80"}]}');
INSERT INTO "run_values" VALUES('1maq52qhnn3ppj6k','711d40e717c2e7ff28d70593e8eda0c170f39e4177c03ae4c49c26315d408509','[{"check":"printed","outcome":"passed"}]');
INSERT INTO "run_values" VALUES('1maq52qhnn3ppj6k','edab8af74babda88ef8f448e645ae605ee9de00b642858d49902614798d729c5','"Caf%C3%A9"');
INSERT INTO "run_values" VALUES('1maq52qhnn3ppj6k','d2a64d13e1e75f1a46401447523901071a5c517cf14910d623a11f6ff63daa4a','{"label":"Café","amount":"4.50"}');
INSERT INTO "run_values" VALUES('1maq52qhnn3ppj6k','cd03bbf21285cbc894d0169bcdc5be7c140f52f9bb856e53df2bd00c0bf42efe','"1maq52qhnn3ppj6k/each:extract.expenses[Caf%C3%A9]/reserve"');
INSERT INTO "run_values" VALUES('1maq52qhnn3ppj6k','5dac3ec155faade1e464144f1680f61cc8cf593e0e522bd4113f053a592a71ab','"Café"');
INSERT INTO "run_values" VALUES('1maq52qhnn3ppj6k','bb73b2c58a4ac774b959ead2acbcaaeb704bd7cb70bf02f0b870b9941737adec','"Train"');
INSERT INTO "run_values" VALUES('1maq52qhnn3ppj6k','d27760ccbf56326096418975e2ceca32de86614587086dc2af3b22484270a2ae','{"label":"Train","amount":"27.80"}');
INSERT INTO "run_values" VALUES('1maq52qhnn3ppj6k','9f2a30e165f4f1bf819b01de26aa28814d5b1dd89fbca905c4df90dc3e45f654','"1maq52qhnn3ppj6k/each:extract.expenses[Train]/reserve"');
INSERT INTO "run_values" VALUES('1maq52qhnn3ppj6k','1cea5dbea14fcffc6239f811279ebf91c34d3a581b17e62fb1c1738a695c237f','["Café","Train"]');
INSERT INTO "run_values" VALUES('1maq52qhnn3ppj6k','0fdd3ba1f2236b1b8fbcb259ae3b7120eaf4eb23d59edde6e52a5219f08406fd','{"title":"reimburse: R-2.txt","reason":"This always needs approval."}');
INSERT INTO "run_values" VALUES('1maq52qhnn3ppj6k','64075e794e130991ed8813e6176d4fa1b375c5c7aae10556bfa0d331f313331f','{"$defs":{"Expense":{"properties":{"label":{"title":"Label","type":"string"},"amount":{"anyOf":[{"type":"number"},{"type":"string"}],"title":"Amount"}},"required":["label","amount"],"title":"Expense","type":"object"}},"properties":{"number":{"title":"Number","type":"string"},"expenses":{"items":{"$ref":"#/$defs/Expense"},"title":"Expenses","type":"array"}},"required":["number","expenses"],"title":"Claim","type":"object"}');
INSERT INTO "run_values" VALUES('1maq52qhnn3ppj6k','94cc8d12427bb65f5c71829b1322f57ebfcab15edbcda5cf9982812135ad896c','"32.30"');
INSERT INTO "run_values" VALUES('1maq52qnq96awens','de9c75f28095c4ed1b22bb32e9637b557c53b7c13ec05fa388e7a8f28c8102b7','"handrail-file:8c066589f71b44d71192266db7951e44b19df20d15372bdbd2b10e9f7d8a276c/R-2.txt"');
INSERT INTO "run_values" VALUES('1maq52qnq96awens','5f186ac9d762b3d16d92e35d2cdb6dc9a1cca9bcfe0323e165a02287ef8c920c','[{"digest":"8c066589f71b44d71192266db7951e44b19df20d15372bdbd2b10e9f7d8a276c","name":"R-2.txt","original":"/example/R-2.txt"}]');
INSERT INTO "run_values" VALUES('1maq52qnq96awens','ace87c5586baeac3d11dd802443d6af36846678520e702ef858f719113236557','{"run":"1maq52qhnn3ppj6k","step":null,"override":null,"asked":["approve"],"involved":["clerk"],"approvals":{"approve":[{"group":"finance","quorum":2}]}}');
INSERT INTO "run_values" VALUES('1maq52qnq96awens','1b77cd0f52954cf9079835394ef0831b99ee63600fd60c2db12cb275f34857e2','"Receipt R-2\nCafé 4.50\nTrain 27.80\n"');
INSERT INTO "run_values" VALUES('1maq52qnq96awens','95b2a097079bc94a115be49edb1f52acae5deb8d81b827e9407c7459873f852f','{"number":"R-2","expenses":[{"label":"Café","amount":"4.50"},{"label":"Train","amount":"27.80"}]}');
INSERT INTO "run_values" VALUES('1maq52qnq96awens','c84f269c4d1806de4aa3c7e0e1b0e4ce03bc2aa9d1bb399193f9b1b3ded0332b','["Café","Train"]');
INSERT INTO "run_values" VALUES('1maq52qnq96awens','735346d2cb10ff9e6b120739d6af8da442702e24be89d02be7e8cc37f3ffc9ef','"Caf%C3%A9"');
INSERT INTO "run_values" VALUES('1maq52qnq96awens','c05081aa321dcfffd17d4accd88bc05e0fb882132d84e733c602df83bf995dc8','{"label":"Café","amount":"4.50"}');
INSERT INTO "run_values" VALUES('1maq52qnq96awens','535bbcfb8a98f872bc1815ebc7c1e76e73fa0d561af4bfe43d71b5a5be3d326a','"1maq52qhnn3ppj6k/each:extract.expenses[Caf%C3%A9]/reserve"');
INSERT INTO "run_values" VALUES('1maq52qnq96awens','624322a6e3419ebb40dc1514b96627934f70506c4e5b8cf6c57da84f15b82006','"Café"');
INSERT INTO "run_values" VALUES('1maq52qnq96awens','1ee3170d4dec7c52ea09983d22f91750bd7164143191d6a577abeced5264c99e','"Train"');
INSERT INTO "run_values" VALUES('1maq52qnq96awens','7a7652b1e47d171345b1ac4df9ad4d4e2a1adf6a0ef215246c2c8036d42838d8','{"label":"Train","amount":"27.80"}');
INSERT INTO "run_values" VALUES('1maq52qnq96awens','d6a3f5e3c0e717a07dd65538c2664d56ace04d8d9fe50d0ef6a0491827672ef5','"1maq52qhnn3ppj6k/each:extract.expenses[Train]/reserve"');
INSERT INTO "run_values" VALUES('1maq52qnq96awens','d5d2884ea78f157417691535b276d79ed8c637aa6f71c4d94721710aa253d38c','"R-2"');
INSERT INTO "run_values" VALUES('1maq52qnq96awens','827673410962aa465168e70be2a431ec6f4032647c7f6629f69c7b371fb41ea4','"32.30"');
INSERT INTO "run_values" VALUES('1maq52qpf2nmc6qk','37542a6833cfcff88c278ccd4d34315ffa207d02c0a91e4f80e2041aac178db0','"handrail-file:9156d29c7a71b33dfb1ec99a85ce8ea7b5b71cf8aca977a3054f4d4608ebc006/R-3.txt"');
INSERT INTO "run_values" VALUES('1maq52qpf2nmc6qk','02b828d9d93fe1d416f4afb574f62c99a4504137f2c775b5f00ec2e62e351051','[{"digest":"9156d29c7a71b33dfb1ec99a85ce8ea7b5b71cf8aca977a3054f4d4608ebc006","name":"R-3.txt","original":"/example/R-3.txt"}]');
INSERT INTO "run_values" VALUES('1maq52qpf2nmc6qk','a1a2a6b6ab79830eb6c778c4c7eb86b98fd759c837700577b20f33fc5050b0d7','"R-3"');
INSERT INTO "run_values" VALUES('1maq52qpf2nmc6qk','70a211281673afde87a523485799757ef2a1d8032058b6fafe2f063424a73a12','"Receipt R-3\nCafé 4.50\nTrain 27.80\n"');
INSERT INTO "run_values" VALUES('1maq52qpf2nmc6qk','7fc2328135769e6e2ee8eb6e7dd65aa4696969d822b36a93d21619f125cef207','{"system":null,"messages":[{"role":"user","text":"List the expenses.\n\nReceipt R-3\nCafé 4.50\nTrain 27.80\n"}],"answer_schema":{"$defs":{"Expense":{"properties":{"label":{"title":"Label","type":"string"},"amount":{"anyOf":[{"type":"number"},{"type":"string"}],"title":"Amount"}},"required":["label","amount"],"title":"Expense","type":"object"}},"properties":{"number":{"title":"Number","type":"string"},"expenses":{"items":{"$ref":"#/$defs/Expense"},"title":"Expenses","type":"array"}},"required":["number","expenses"],"title":"Claim","type":"object"},"max_tokens":null}');
INSERT INTO "run_values" VALUES('1maq52qpf2nmc6qk','1202a964f4da42600544f59e7ab2036a33bd535bba5e60fc8a64505a2c6cec87','"{\"number\":\"R-3\",\"expenses\":[{\"label\":\"Café\",\"amount\":\"4.50\"},{\"label\":\"Train\",\"amount\":\"72.80\"}]}"');
INSERT INTO "run_values" VALUES('1maq52qpf2nmc6qk','f5fcc5947f474b4ede53e673f26f3ad1f3a9424da6c8671768cf1919df7dac24','{"number":"R-3","expenses":[{"label":"Café","amount":"4.50"},{"label":"Train","amount":"72.80"}]}');
INSERT INTO "run_values" VALUES('1maq52qpf2nmc6qk','dc07fc7850d4f9d06f5f968667bc1c2e6ea462f011cbf4aa1fbbfe482f58084c','[{"check":"printed","outcome":"failed","problems":[{"message":"72.80 is not printed."}]}]');
INSERT INTO "run_values" VALUES('1maq52qpf2nmc6qk','4758865405b79953eb92d74a8fba82b44f6f1e73f7a9f9976151a8704d717220','{"system":null,"messages":[{"role":"user","text":"List the expenses.\n\nReceipt R-3\nCafé 4.50\nTrain 27.80\n\n\nAn earlier answer was not accepted.\nIt was: {\"number\":\"R-3\",\"expenses\":[{\"label\":\"Café\",\"amount\":\"4.50\"},{\"label\":\"Train\",\"amount\":\"72.80\"}]}\nWhat is wrong:\n- 72.80 is not printed.\nGive a corrected answer."}],"answer_schema":{"$defs":{"Expense":{"properties":{"label":{"title":"Label","type":"string"},"amount":{"anyOf":[{"type":"number"},{"type":"string"}],"title":"Amount"}},"required":["label","amount"],"title":"Expense","type":"object"}},"properties":{"number":{"title":"Number","type":"string"},"expenses":{"items":{"$ref":"#/$defs/Expense"},"title":"Expenses","type":"array"}},"required":["number","expenses"],"title":"Claim","type":"object"},"max_tokens":null}');
INSERT INTO "run_values" VALUES('1maq52qpf2nmc6qk','bdab4438f6bec94f0b002796caab9fba64646f4045fedaf3b16b34187736baea','"{\"number\":\"R-3\",\"expenses\":[{\"label\":\"Café\",\"amount\":\"4.50\"},{\"label\":\"Train\",\"amount\":\"27.80\"}]}"');
INSERT INTO "run_values" VALUES('1maq52qpf2nmc6qk','2592c389f98d0ba79cd11d6b73802f7bab1d87baf6fcb8b0d8ab74ff86712fa6','{"number":"R-3","expenses":[{"label":"Café","amount":"4.50"},{"label":"Train","amount":"27.80"}]}');
INSERT INTO "run_values" VALUES('1maq52qpf2nmc6qk','03908f4582e0b160c4b8b873ab8ee93f83462e701edb06ef286625eb60fa0be9','[{"check":"printed","outcome":"passed"}]');
INSERT INTO "run_values" VALUES('1maq52qpf2nmc6qk','717f5ef471d7bd6c24c21fb409740681ae38167c169705726e2bd8119c463b27','"Caf%C3%A9"');
INSERT INTO "run_values" VALUES('1maq52qpf2nmc6qk','e244e2f2b1a78068d602a64a0329cf1798d54167ef67d6a86c3ba50d900b3b55','{"label":"Café","amount":"4.50"}');
INSERT INTO "run_values" VALUES('1maq52qpf2nmc6qk','54a93531745db8d2cd8d2e5a6a5f96ae0d3c9abaf2bb0813a36c2ffbc6caeded','"1maq52qpf2nmc6qk/each:extract.expenses[Caf%C3%A9]/reserve"');
INSERT INTO "run_values" VALUES('1maq52qpf2nmc6qk','20986655e41b8adf96c2ecb123173f5ccd136a0c69fc4663078092bab37993c3','"Café"');
INSERT INTO "run_values" VALUES('1maq52qpf2nmc6qk','020ebc5cd4aceb7972295f602641c7c2edc9570259b32ad291f43e14c6736e59','"Train"');
INSERT INTO "run_values" VALUES('1maq52qpf2nmc6qk','135a26f986966ac428ef07ecb6721b68c16ccd94ff7e3e065b72d84d47539900','{"label":"Train","amount":"27.80"}');
INSERT INTO "run_values" VALUES('1maq52qpf2nmc6qk','b7a708ffe91c769fed3cf9524d2f7a3bf2bd888ccd5d9abfbb95ec073a7d8a4e','"1maq52qpf2nmc6qk/each:extract.expenses[Train]/reserve"');
INSERT INTO "run_values" VALUES('1maq52qpf2nmc6qk','87dc2fbe3ebb2a33a99b00768c1b79192b36c6c6b370bcb2bd4f9bbfd6f7b280','["Café","Train"]');
INSERT INTO "run_values" VALUES('1maq52qpf2nmc6qk','50206caa640cb231a2bddc3ec790d24026d9e92af761c6c0b05602d90f44652d','{"title":"reimburse: R-3.txt","reason":"This always needs approval."}');
INSERT INTO "run_values" VALUES('1maq52qpf2nmc6qk','8754dc70b8d9885f58f1c4d282035c106729088a1c96e6d441e53500a9cac6e9','{"$defs":{"Expense":{"properties":{"label":{"title":"Label","type":"string"},"amount":{"anyOf":[{"type":"number"},{"type":"string"}],"title":"Amount"}},"required":["label","amount"],"title":"Expense","type":"object"}},"properties":{"number":{"title":"Number","type":"string"},"expenses":{"items":{"$ref":"#/$defs/Expense"},"title":"Expenses","type":"array"}},"required":["number","expenses"],"title":"Claim","type":"object"}');
CREATE TABLE runs (
    id TEXT NOT NULL,
    workflow TEXT NOT NULL,
    title TEXT NOT NULL,
    status TEXT NOT NULL,
    head TEXT NOT NULL,
    "key" TEXT,
    launcher TEXT,
    salt TEXT,
    owner TEXT,
    started_at DOUBLE NOT NULL,
    updated_at DOUBLE NOT NULL,
    lease_until DOUBLE,
    length INTEGER NOT NULL,
    fence INTEGER NOT NULL,
    PRIMARY KEY (id)
);
INSERT INTO "runs" VALUES('1maq52q6gnkh2nta','reimburse','(erased)','completed','6f90b1e6bccf63289835b2525b03f7fc15e0bb07a9fd9c82f3b58252635d5bd0','erased:aee554ed8db7f7e64d5d97ad17b52c51471982f7dce84249cc2c5a443eb914da',NULL,NULL,NULL,1893456000.0,1893456000.0,NULL,23,2);
INSERT INTO "runs" VALUES('1maq52qhnn3ppj6k','reimburse','R-2.txt','completed','fad2cc760f7e647abe97d4ce540bfbc46cbd1d4bf849c1979d7b2b6fc559af53','R-2',NULL,'df7cdedd0f3fc312523a14ed1e337ccf',NULL,1893456000.0,1893456000.0,NULL,23,2);
INSERT INTO "runs" VALUES('1maq52qnq96awens','reimburse','R-2.txt','completed','93523c176484012e6abd2fe8a260ce56eaf58cea118731a7ccff23dc02b7c93d',NULL,NULL,'db4886a73ba821fad1987aa95f629312',NULL,1893456000.0,1893456000.0,NULL,13,1);
INSERT INTO "runs" VALUES('1maq52qpf2nmc6qk','reimburse','R-3.txt','waiting','4724abc310315bfea4cc8e6eb5493c113f4f78afe292b3a203a67bc1ff7a09f1','R-3',NULL,'22b089dbb4d766be48096cb54de250e7',NULL,1893456000.0,1893456000.0,NULL,16,1);
CREATE TABLE tasks (
    id TEXT NOT NULL,
    run_id TEXT NOT NULL,
    workflow TEXT NOT NULL,
    path TEXT NOT NULL,
    kind TEXT NOT NULL,
    status TEXT NOT NULL,
    title TEXT NOT NULL,
    reason TEXT NOT NULL,
    groups TEXT NOT NULL,
    claimed_by TEXT,
    action TEXT,
    decided_by TEXT,
    quorum INTEGER NOT NULL,
    votes INTEGER NOT NULL,
    opened_at DOUBLE NOT NULL,
    due_at DOUBLE,
    closed_at DOUBLE,
    overdue BOOLEAN NOT NULL,
    PRIMARY KEY (id)
);
INSERT INTO "tasks" VALUES('t1t9m6nncave','1maq52q6gnkh2nta','reimburse','approve','approval','decided','(erased)','(erased)','["finance"]',NULL,'approve','second',2,1,1893456000.0,NULL,1893456000.0,0);
INSERT INTO "tasks" VALUES('t0fj2q1yr4qw','1maq52qhnn3ppj6k','reimburse','approve','approval','decided','reimburse: R-2.txt','This always needs approval.','["finance"]',NULL,'approve','second',2,1,1893456000.0,NULL,1893456000.0,0);
INSERT INTO "tasks" VALUES('tqdxfka1nd8c','1maq52qpf2nmc6qk','reimburse','approve','approval','open','reimburse: R-3.txt','This always needs approval.','["finance"]',NULL,NULL,NULL,2,1,1893456000.0,NULL,NULL,0);
CREATE UNIQUE INDEX runs_by_key ON runs (workflow, "key");
CREATE INDEX runs_by_status ON runs (status, id);
CREATE INDEX runs_by_workflow ON runs (workflow, id);
CREATE INDEX runs_by_launcher ON runs (launcher);
CREATE INDEX tasks_by_status ON tasks (status, opened_at);
CREATE INDEX tasks_by_deadline ON tasks (status, due_at);
CREATE INDEX tasks_by_run ON tasks (run_id);
CREATE INDEX tasks_by_closing ON tasks (closed_at);
CREATE INDEX tasks_by_sort ON tasks (status, workflow, kind, groups, claimed_by);
CREATE INDEX run_files_by_digest ON run_files (digest);
CREATE INDEX business_keys_by_run ON business_keys (run_id);
CREATE INDEX notices_due ON notices (channel, next_at, at);
CREATE INDEX credentials_by_account ON credentials (account);
COMMIT;
