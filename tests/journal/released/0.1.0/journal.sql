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
INSERT INTO "accounts" VALUES('first','reviewer','["finance"]',NULL,0,1.79821051489692115788e+09);
INSERT INTO "accounts" VALUES('second','reviewer','["finance"]',NULL,0,1.79821051489789748194e+09);
CREATE TABLE claims (
    "key" TEXT NOT NULL,
    run_id TEXT NOT NULL,
    path TEXT NOT NULL,
    PRIMARY KEY ("key")
);
INSERT INTO "claims" VALUES('a9b829e1f1f078bd370a46d1b3857fdc4caabc7340a69a0f405057134b45f20b','1mapv5vysa78n5re','(erased)');
INSERT INTO "claims" VALUES('168351e399cfd5502e160fd30b9e5a42279dd5015956d6602259d80c03acf4c0','1mapv5w89k79a50v','pay');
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
INSERT INTO "events" VALUES('1mapv5vysa78n5re',1,'run_started','{"at":1893456000.0,"workflow":"reimburse","source":{"project":"/example","file":"tests/journal/released/expenses.py","module":"tests.journal.released.expenses","name":"reimburse"},"fingerprint":"a3b7d8298502937c","inputs":{"receipt":"b2ebf874af4a3e615888b439a913fbaa0eabf9c01969cf2ecbf750a24f80d2bc"},"files":"537affce8ef07380501bf066124b21bef69f0f5a384ed373ba5f85387a416faf","key":"4170428a085aa695091f596183011737f30738076b9360edc93ee5e6577f1f4b","model":"scripted","by":{"name":"clerk"}}','8fe3bf8648e21007274ccf80d03128cbf4e7f7177a53d730f9304ff0fecec196');
INSERT INTO "events" VALUES('1mapv5vysa78n5re',2,'step_finished','{"at":1893456000.0,"path":"read","kind":"code","inputs":{"receipt":"b2ebf874af4a3e615888b439a913fbaa0eabf9c01969cf2ecbf750a24f80d2bc"},"output":"f734d1932629db6d1d9588bebc152e88c976c8362354f5cb3701f7dfcbfb8cb8"}','852c83aecc74f4f961545cfb0fde1a455558147bf89c7b4d7c8d90c39b20eb7a');
INSERT INTO "events" VALUES('1mapv5vysa78n5re',3,'model_step_started','{"at":1893456000.0,"path":"extract","inputs":{"text":"f734d1932629db6d1d9588bebc152e88c976c8362354f5cb3701f7dfcbfb8cb8","printed.text":"f734d1932629db6d1d9588bebc152e88c976c8362354f5cb3701f7dfcbfb8cb8"}}','ba5dd36b93e7bec0d562bfcc8bd898b6b4f76ffd9a899eabbffac5bac6f47f9c');
INSERT INTO "events" VALUES('1mapv5vysa78n5re',4,'model_called','{"at":1893456000.0,"path":"extract","attempt":1,"purpose":"answer","request":"bbb8106818ba7cbf4c1d4d737bbe00263257c11a8465312636e29aee5718031d","answer":"5332a1c4f072528d6f30cd093608b8a5c45f9d7135741b1c47829319c7b814c3","model":"scripted","stop":"done","input_tokens":14,"output_tokens":25,"cost":"0","seconds":0.0}','2ef04420bc4e24150a4b3ec0743657e4e858f1dff9d0854c5dbcb503db6159dc');
INSERT INTO "events" VALUES('1mapv5vysa78n5re',5,'attempt_judged','{"at":1893456000.0,"path":"extract","attempt":1,"value":"33a030211ec0065400b1d5fe8705b7688ad928f6ba10cd751fdd0db18027d2dc","verdicts":"9f192dbc7c1e2a0308c5d9155155705c22a18c28b85d6b2e3a4d820096bdf57e"}','2402af4419f937da2f0b26ae3a08ce21a57fe0550365ae1f1190e133070ec636');
INSERT INTO "events" VALUES('1mapv5vysa78n5re',6,'model_called','{"at":1893456000.0,"path":"extract","attempt":2,"purpose":"answer","request":"846441c2efc0b7bf3b19ab2af87bb8c43beb94ac2e775264a219f8e8108014e1","answer":"48b5ea596f5eb03f4e6f4bb675d7abff9797c7c884f41dc5351643384f870d48","model":"scripted","stop":"done","input_tokens":66,"output_tokens":25,"cost":"0","seconds":0.0}','4cbbd62a908acc4bae726289e3674d878c7eae1e4da8fbab561accc502a74f91');
INSERT INTO "events" VALUES('1mapv5vysa78n5re',7,'attempt_judged','{"at":1893456000.0,"path":"extract","attempt":2,"value":"42da5976a0c7a98c4c882e36e6d650bb84b0171af837cd40a83898e551225af1","verdicts":"583a41a10cc4703eaa9f702d7f6efbf8a63fb217cc789e0eaf5f97dec2be0fe8"}','15f1cafe719580784d495580af932d1a7f49796d2dcfea3b5807a5da9041db71');
INSERT INTO "events" VALUES('1mapv5vysa78n5re',8,'step_finished','{"at":1893456000.0,"path":"extract","kind":"model","inputs":{"text":"f734d1932629db6d1d9588bebc152e88c976c8362354f5cb3701f7dfcbfb8cb8","printed.text":"f734d1932629db6d1d9588bebc152e88c976c8362354f5cb3701f7dfcbfb8cb8"},"output":"42da5976a0c7a98c4c882e36e6d650bb84b0171af837cd40a83898e551225af1","fate":"repaired","tries":2}','18c7e2a0024c389948e552bc2362fcbcf7b83b58b4b4a4c36d78f931e0bf7522');
INSERT INTO "events" VALUES('1mapv5vysa78n5re',9,'effect_started','{"at":1893456000.0,"path":"each:extract.expenses[9c9144eaf0170235e3ebbe843cd8673f72795a860089c037f6ce5acc969eb36a]/reserve","inputs":{"expense":"0ec0628bbdbc6fdc7621e2202bc2a562463d987c2e737d28409a4281af694936"},"key":"74cff2c4b0fe860463032a0f19ffbb329f743fec9b3f8a98790b238a9e763b7f","owner":"26191@example"}','47ea4f20f9c21048580a0af631c34128e2284f860fe23baf17fe31edf89318a8');
INSERT INTO "events" VALUES('1mapv5vysa78n5re',10,'step_finished','{"at":1893456000.0,"path":"each:extract.expenses[9c9144eaf0170235e3ebbe843cd8673f72795a860089c037f6ce5acc969eb36a]/reserve","kind":"effect","inputs":{"expense":"0ec0628bbdbc6fdc7621e2202bc2a562463d987c2e737d28409a4281af694936"},"output":"35a9603635c8726985b5a1d2540a1657cf744f2596ba3c13bdfa17ef009bd8ac"}','3b71a29eea1928734c7003cc54d3f2d87b308b8c45e3d26dcf6868376ea1307e');
INSERT INTO "events" VALUES('1mapv5vysa78n5re',11,'effect_started','{"at":1893456000.0,"path":"each:extract.expenses[69020b7132bf82c7466e5cdf698202a7dff155e4903159815e7d533c90cc1bff]/reserve","inputs":{"expense":"a10b0000121dfee25fcd0aa650c67c791d679c9ac777e60a093e82850bf8ed80"},"key":"394f2e51a63c614d48d7971f560e3776e230b96677fbde558907f9957c47d53a","owner":"26191@example"}','caa3d62db95a1c5c5fd15cb3f56c5bf72c9d22496d412444d3abaf4ed245707d');
INSERT INTO "events" VALUES('1mapv5vysa78n5re',12,'step_finished','{"at":1893456000.0,"path":"each:extract.expenses[69020b7132bf82c7466e5cdf698202a7dff155e4903159815e7d533c90cc1bff]/reserve","kind":"effect","inputs":{"expense":"a10b0000121dfee25fcd0aa650c67c791d679c9ac777e60a093e82850bf8ed80"},"output":"69020b7132bf82c7466e5cdf698202a7dff155e4903159815e7d533c90cc1bff"}','01577824df5ca6553b5c4e7caae19e83a4d5cb46dd2191f7a635f88290f562d1');
INSERT INTO "events" VALUES('1mapv5vysa78n5re',13,'step_finished','{"at":1893456000.0,"path":"draft","kind":"code","inputs":{"claim":"42da5976a0c7a98c4c882e36e6d650bb84b0171af837cd40a83898e551225af1","reserved":"acb6c3a45a36d88abdd1359171536d5256f5b7589beaa1656c24c1a480d56b48"},"output":"42da5976a0c7a98c4c882e36e6d650bb84b0171af837cd40a83898e551225af1"}','75a501b01c25f10d59386c7fb32363f015120833852ee169cda60173c81169ea');
INSERT INTO "events" VALUES('1mapv5vysa78n5re',14,'task_opened','{"at":1893456000.0,"task":"tnzzrkczynsw","path":"approve","kind":"approval","actions":["approve","reject"],"brief":"6b43bd69d6d61b44a36d719eb74df2d2afeb136b2294b1cf047c3e0757ebf179","inputs":{"value":"42da5976a0c7a98c4c882e36e6d650bb84b0171af837cd40a83898e551225af1"},"value":"42da5976a0c7a98c4c882e36e6d650bb84b0171af837cd40a83898e551225af1","value_schema":"a9a8746b651a75724f7782ff253dc852620117de0d60c8613ea7699551b54b3d","policies":[{"group":"finance","quorum":2}]}','2d1267ccef0ea44a57650d1c0b5394d0aa1c6cb4f3b8d680fe469e30be62decb');
INSERT INTO "events" VALUES('1mapv5vysa78n5re',15,'run_paused','{"at":1893456000.0,"seconds":0.0}','a9ac2c8bad3a33676278f436706b9cb6b26a8629cc5ca0b882b6c428140bff4c');
INSERT INTO "events" VALUES('1mapv5vysa78n5re',16,'task_voted','{"at":1893456000.0,"task":"tnzzrkczynsw","action":"approve","by":{"name":"first","authenticated":true},"digest":"59cdf805298d6db40d2011c1838787e7a49830db92b487aef64e7201f3472717"}','480464e45559c4ecf964453b6ddba5348d9d777518a9bd64d15634cc7de19dc3');
INSERT INTO "events" VALUES('1mapv5vysa78n5re',17,'task_decided','{"at":1893456000.0,"task":"tnzzrkczynsw","action":"approve","by":{"name":"second","authenticated":true},"digest":"59cdf805298d6db40d2011c1838787e7a49830db92b487aef64e7201f3472717"}','974eab632e40019009d866791e05a28c7d038e8dccf0bee23a45a29de6c9a7f0');
INSERT INTO "events" VALUES('1mapv5vysa78n5re',18,'run_continued','{"at":1893456000.0,"owner":"26191@example","fingerprint":"a3b7d8298502937c","launcher":null,"took_over":false}','b80d4c269fa7606a1aa20abc6089bd669b2c7460d81b161ed8109a111491367b');
INSERT INTO "events" VALUES('1mapv5vysa78n5re',19,'step_finished','{"at":1893456000.0,"path":"approve","kind":"human","inputs":{"value":"42da5976a0c7a98c4c882e36e6d650bb84b0171af837cd40a83898e551225af1"},"output":"42da5976a0c7a98c4c882e36e6d650bb84b0171af837cd40a83898e551225af1","fate":"escalated"}','57174405a0223acc5317bba3851a4954e1c261da7e076d67014554d7f6529e4b');
INSERT INTO "events" VALUES('1mapv5vysa78n5re',20,'effect_started','{"at":1893456000.0,"path":"pay","inputs":{"claim":"42da5976a0c7a98c4c882e36e6d650bb84b0171af837cd40a83898e551225af1","receipt":"b2ebf874af4a3e615888b439a913fbaa0eabf9c01969cf2ecbf750a24f80d2bc"},"key":"4170428a085aa695091f596183011737f30738076b9360edc93ee5e6577f1f4b","owner":"26191@example","claim":"a9b829e1f1f078bd370a46d1b3857fdc4caabc7340a69a0f405057134b45f20b"}','1645941624b2ff03fba6b5a99a80be39975ddb7afa19237f0eeac4eb97d99666');
INSERT INTO "events" VALUES('1mapv5vysa78n5re',21,'step_finished','{"at":1893456000.0,"path":"pay","kind":"effect","inputs":{"claim":"42da5976a0c7a98c4c882e36e6d650bb84b0171af837cd40a83898e551225af1","receipt":"b2ebf874af4a3e615888b439a913fbaa0eabf9c01969cf2ecbf750a24f80d2bc"},"output":"993ac492bc53ced240359ed3697e8460e85c2e0b70a841f8b36af7fae1b392bd"}','e34e1a3a0c5d169c842e3e1a67836a6605a3d3f86f013e636fe918c7ffea0619');
INSERT INTO "events" VALUES('1mapv5vysa78n5re',22,'run_ended','{"at":1893456000.0,"status":"completed","output":"993ac492bc53ced240359ed3697e8460e85c2e0b70a841f8b36af7fae1b392bd"}','7ee691a0119f0f75c2ea84d4a4049187e6cac444b64ed351552f986581773153');
INSERT INTO "events" VALUES('1mapv5vysa78n5re',23,'run_erased','{"at":1893456000.0,"by":{"name":"officer"},"why":"request"}','b2cf06c8808443222c8b2789e9c8356a78ae707c6867672a9f2bfdce06fd2807');
INSERT INTO "events" VALUES('1mapv5w4zja6vbqv',1,'run_started','{"at":1893456000.0,"workflow":"reimburse","source":{"project":"/example","file":"tests/journal/released/expenses.py","module":"tests.journal.released.expenses","name":"reimburse"},"fingerprint":"a3b7d8298502937c","inputs":{"receipt":"27e9129e5dbf37079ee323eb0f9ce51ccb51729d30d7d13866ad6f14baa31e7c"},"files":"450fef5c3d1e988c195d65a6e596991eada5ef6c6db4b9d47cb6e02b0fe7f7f2","key":"cfbceb6650bfd6924d8eb909c9dd812772e077793b24da183166ce6ce93884cd","model":"scripted","by":{"name":"clerk"}}','576a0e4d9cd2ebc92482d1a37c7eada63ec615aca3c70d06568845db3dc9a786');
INSERT INTO "events" VALUES('1mapv5w4zja6vbqv',2,'step_finished','{"at":1893456000.0,"path":"read","kind":"code","inputs":{"receipt":"27e9129e5dbf37079ee323eb0f9ce51ccb51729d30d7d13866ad6f14baa31e7c"},"output":"cae5c711d75ef10d5a97e8648a0c28925778f555a71fdcfa6b4491520ee53e6d"}','b49e8aaf727d86de3354b0c88e5b9546caf55058d56f141f71eb58ccfc8f69a8');
INSERT INTO "events" VALUES('1mapv5w4zja6vbqv',3,'model_step_started','{"at":1893456000.0,"path":"extract","inputs":{"text":"cae5c711d75ef10d5a97e8648a0c28925778f555a71fdcfa6b4491520ee53e6d","printed.text":"cae5c711d75ef10d5a97e8648a0c28925778f555a71fdcfa6b4491520ee53e6d"}}','14fdd87522bd78ef1e7a4b235131042b8fc8bcfefe8155e8689aec6cd6931f3d');
INSERT INTO "events" VALUES('1mapv5w4zja6vbqv',4,'model_called','{"at":1893456000.0,"path":"extract","attempt":1,"purpose":"answer","request":"41c0fa8d34968d81d65c69190f6003118d8262cb4aed8a9d4bce9fbb99c119bd","answer":"eb455de76efad9c5aed4bd9d536551a51b98864e05f8f03d1324914234102ec0","model":"scripted","stop":"done","input_tokens":14,"output_tokens":25,"cost":"0","seconds":0.0}','c96c24eb6a65e3714668b3d157d9bb5c19df7620422802bb5d1545aaf1e59542');
INSERT INTO "events" VALUES('1mapv5w4zja6vbqv',5,'attempt_judged','{"at":1893456000.0,"path":"extract","attempt":1,"value":"a326fa8857b7fd56f3a10d1ba14c3af5c5672ae3fc9dc01ba93b2624bd480c71","verdicts":"a0d8ad73e8c78114a47e54d21bed393938c420ff8cc9cf9511d70a93f27cd609"}','dc6927593130d4d174d50d2e28af4f1001695ac62f3eabae657e1d853f097533');
INSERT INTO "events" VALUES('1mapv5w4zja6vbqv',6,'model_called','{"at":1893456000.0,"path":"extract","attempt":2,"purpose":"answer","request":"b3d2d16aaa176e8cb524da75d0ac358cc48418f6dee8ea455e00a9776ade3c4d","answer":"7dd8f19fa0f06f69a02e5b32edf81b25f13b3788cfbf29e76869b4617e72f1d2","model":"scripted","stop":"done","input_tokens":66,"output_tokens":25,"cost":"0","seconds":0.0}','6d77b27635cd93782834efcc804100f99476a98eb6b5ae3cc9fe6280dbb96079');
INSERT INTO "events" VALUES('1mapv5w4zja6vbqv',7,'attempt_judged','{"at":1893456000.0,"path":"extract","attempt":2,"value":"cc208ed46f2165d721938323c905e6b1276d828c9c9d24bae145fd18b20680ba","verdicts":"35918320d0091064ead725c6018e28048aabc6850b1b0277186b577fb61faa13"}','9dcbca9a7a15c09f526ee0bb945fc380c4baa1b877534794cd9afbbd6f17b210');
INSERT INTO "events" VALUES('1mapv5w4zja6vbqv',8,'step_finished','{"at":1893456000.0,"path":"extract","kind":"model","inputs":{"text":"cae5c711d75ef10d5a97e8648a0c28925778f555a71fdcfa6b4491520ee53e6d","printed.text":"cae5c711d75ef10d5a97e8648a0c28925778f555a71fdcfa6b4491520ee53e6d"},"output":"cc208ed46f2165d721938323c905e6b1276d828c9c9d24bae145fd18b20680ba","fate":"repaired","tries":2}','bd63648afddf61d9648caf5bbaeadcb492dfcbaf0e7ccf076cbaa2b1b36d6072');
INSERT INTO "events" VALUES('1mapv5w4zja6vbqv',9,'effect_started','{"at":1893456000.0,"path":"each:extract.expenses[0640fcfec80bfd31b19630d19ae7aa8acbe5dde9a265bf2b4ad09ddb5e553457]/reserve","inputs":{"expense":"59cb169900dfc2ce0a0b1969daa5875686025ebe2b1aa2364d7ddf6a732add0d"},"key":"92b403d7735e370b1bae5585caeb251f551f3217ec7a792663a99d375aee7430","owner":"26191@example"}','09f094f508147c33aa130cbce0aee8b4d21d19f784cf2909d4a1afade2096a30');
INSERT INTO "events" VALUES('1mapv5w4zja6vbqv',10,'step_finished','{"at":1893456000.0,"path":"each:extract.expenses[0640fcfec80bfd31b19630d19ae7aa8acbe5dde9a265bf2b4ad09ddb5e553457]/reserve","kind":"effect","inputs":{"expense":"59cb169900dfc2ce0a0b1969daa5875686025ebe2b1aa2364d7ddf6a732add0d"},"output":"37077580f858aeaffc6467c15601b07193bb0f2c1c7346c8fcf29145860bdf13"}','0b61eab535ca71bee7a02cf4075db18a5eb1a2ad0ad9275730d3d14fa0a0fa69');
INSERT INTO "events" VALUES('1mapv5w4zja6vbqv',11,'effect_started','{"at":1893456000.0,"path":"each:extract.expenses[519d17452efdf435a42a70511de5e69105c92af4e02d67d6ccc17b25a32ffbac]/reserve","inputs":{"expense":"15eaba8d407c3b9aad70f60e126874b0277d99434996b78449e623c018177182"},"key":"085075b5b4f45b9260250cd0be16c09a60353dbed503fdac7e7d4cdf93891604","owner":"26191@example"}','12f236df60b13c079bfc9f633caad5c003c7c842d2ff608b2b76fd0191aa6f2a');
INSERT INTO "events" VALUES('1mapv5w4zja6vbqv',12,'step_finished','{"at":1893456000.0,"path":"each:extract.expenses[519d17452efdf435a42a70511de5e69105c92af4e02d67d6ccc17b25a32ffbac]/reserve","kind":"effect","inputs":{"expense":"15eaba8d407c3b9aad70f60e126874b0277d99434996b78449e623c018177182"},"output":"519d17452efdf435a42a70511de5e69105c92af4e02d67d6ccc17b25a32ffbac"}','ac028eefc1e3fabef48e3c5f1bc3f057715336b0cdfcb12b8afce46217112339');
INSERT INTO "events" VALUES('1mapv5w4zja6vbqv',13,'step_finished','{"at":1893456000.0,"path":"draft","kind":"code","inputs":{"claim":"cc208ed46f2165d721938323c905e6b1276d828c9c9d24bae145fd18b20680ba","reserved":"6bac27828b2b0dd8ac5eae72222b2238dbadfee42185948cefbbc8b88acad3a8"},"output":"cc208ed46f2165d721938323c905e6b1276d828c9c9d24bae145fd18b20680ba"}','6d6b74a619f74efb1b0471cef769e5542bba5f73a17d3b0096090f74c9638ad6');
INSERT INTO "events" VALUES('1mapv5w4zja6vbqv',14,'task_opened','{"at":1893456000.0,"task":"twk4nyqq7nya","path":"approve","kind":"approval","actions":["approve","reject"],"brief":"f3bdb62b45e4c4e0098436622c05b5d4ad5c3df953271d212710e4e3eaa3f5b9","inputs":{"value":"cc208ed46f2165d721938323c905e6b1276d828c9c9d24bae145fd18b20680ba"},"value":"cc208ed46f2165d721938323c905e6b1276d828c9c9d24bae145fd18b20680ba","value_schema":"98fcda82ae5f0437ba84b8894c5cd0ed0ba32527e6c22a3d2214b5ae9823023c","policies":[{"group":"finance","quorum":2}]}','946f555bf1ecbc9a2e0e7b732f0ab88c748990f3e691b8fbd675f8328deb69ff');
INSERT INTO "events" VALUES('1mapv5w4zja6vbqv',15,'run_paused','{"at":1893456000.0,"seconds":0.0}','b13641989a1d82e6f184cee565ad6ace77dd636d6de1f90413c6b2881edb50aa');
INSERT INTO "events" VALUES('1mapv5w4zja6vbqv',16,'task_voted','{"at":1893456000.0,"task":"twk4nyqq7nya","action":"approve","by":{"name":"first","authenticated":true},"digest":"eef331ad9082bea8773a784240619c338cee21c1ca01aafd9acac686486d64e4"}','9523ec76080afb399599b614e066a02623a48dde846896bc1fc06230ee70b549');
INSERT INTO "events" VALUES('1mapv5w4zja6vbqv',17,'task_decided','{"at":1893456000.0,"task":"twk4nyqq7nya","action":"approve","by":{"name":"second","authenticated":true},"digest":"eef331ad9082bea8773a784240619c338cee21c1ca01aafd9acac686486d64e4"}','4d112304d81fd9002e870fc5ad7079a66e522ba366a36cdb979b9b7841afb6a0');
INSERT INTO "events" VALUES('1mapv5w4zja6vbqv',18,'run_continued','{"at":1893456000.0,"owner":"26191@example","fingerprint":"a3b7d8298502937c","launcher":null,"took_over":false}','3036f4f9959c485ebdcadeee1681d3522e1821284c77645befcc696c6aa39309');
INSERT INTO "events" VALUES('1mapv5w4zja6vbqv',19,'step_finished','{"at":1893456000.0,"path":"approve","kind":"human","inputs":{"value":"cc208ed46f2165d721938323c905e6b1276d828c9c9d24bae145fd18b20680ba"},"output":"cc208ed46f2165d721938323c905e6b1276d828c9c9d24bae145fd18b20680ba","fate":"escalated"}','ae9a35335c41947240884e6af3184e1a6e059a2b9d0461cd4ad5fa0165416aeb');
INSERT INTO "events" VALUES('1mapv5w4zja6vbqv',20,'effect_started','{"at":1893456000.0,"path":"pay","inputs":{"claim":"cc208ed46f2165d721938323c905e6b1276d828c9c9d24bae145fd18b20680ba","receipt":"27e9129e5dbf37079ee323eb0f9ce51ccb51729d30d7d13866ad6f14baa31e7c"},"key":"cfbceb6650bfd6924d8eb909c9dd812772e077793b24da183166ce6ce93884cd","owner":"26191@example","claim":"168351e399cfd5502e160fd30b9e5a42279dd5015956d6602259d80c03acf4c0"}','6c80ea7dc3e07c34c8aad24dd048387b9f3f6ba0422ac579f0f8507a743f42a1');
INSERT INTO "events" VALUES('1mapv5w4zja6vbqv',21,'step_finished','{"at":1893456000.0,"path":"pay","kind":"effect","inputs":{"claim":"cc208ed46f2165d721938323c905e6b1276d828c9c9d24bae145fd18b20680ba","receipt":"27e9129e5dbf37079ee323eb0f9ce51ccb51729d30d7d13866ad6f14baa31e7c"},"output":"249aeb660e4ebd1c08249dd8441fac23347c4eb7055110d8e5bfa14602572330"}','784cd513accc330c2c9fd881073f4f2eea74f017d82ae3b9480b07a03a33eefb');
INSERT INTO "events" VALUES('1mapv5w4zja6vbqv',22,'run_ended','{"at":1893456000.0,"status":"completed","output":"249aeb660e4ebd1c08249dd8441fac23347c4eb7055110d8e5bfa14602572330"}','a15691048e0dc2895d7caaf24b4c0b96f182321e52b4896f2051e9e8364f355a');
INSERT INTO "events" VALUES('1mapv5w4zja6vbqv',23,'run_forked','{"at":1893456000.0,"into":"1mapv5w89k79a50v"}','f363ec98d55dc55a271c3dc6611350941841163ac88f2a004ade75381b6c8ce8');
INSERT INTO "events" VALUES('1mapv5w89k79a50v',1,'run_started','{"at":1893456000.0,"workflow":"reimburse","source":{"project":"/example","file":"tests/journal/released/expenses.py","module":"tests.journal.released.expenses","name":"reimburse"},"fingerprint":"a3b7d8298502937c","inputs":{"receipt":"9dc008697008c3e7aa76b1cf07c287697b5d7ebe18eddeabd91826a84ea984a3"},"files":"fa56f08291ecac0be78a4214398787bca98edf8da4115158853718d4af84ff96","model":"scripted","by":{"name":"clerk"},"lineage":"83cb762c4475f7d4ff1188cc85009cc09236de61ebb14616c2b5f6e73bf28d60"}','8066e296c48b5217ed7467cb17bd200c6d7d241fc7817c2e0bf04d8efea7dcfd');
INSERT INTO "events" VALUES('1mapv5w89k79a50v',2,'step_finished','{"at":1893456000.0,"path":"read","kind":"code","inputs":{"receipt":"9dc008697008c3e7aa76b1cf07c287697b5d7ebe18eddeabd91826a84ea984a3"},"output":"1d505f98d598448ed8b17b360dd8fe29ecf75a0c5594bb4b6f0d3449a4110ea9","via":"fork"}','04c1c50e1f534898e2e2b67add2f6e1db6afa431cfa3feb3c8e0e05b07df0089');
INSERT INTO "events" VALUES('1mapv5w89k79a50v',3,'step_finished','{"at":1893456000.0,"path":"extract","kind":"model","inputs":{"text":"1d505f98d598448ed8b17b360dd8fe29ecf75a0c5594bb4b6f0d3449a4110ea9","printed.text":"1d505f98d598448ed8b17b360dd8fe29ecf75a0c5594bb4b6f0d3449a4110ea9"},"output":"e1c4640ceab6af4786948b04352d1d2776e5abb5f0073b043b968b850e3bd8e3","fate":"repaired","tries":2,"via":"fork"}','ce418a3a69416d65a349ad23520f7e0d13ffc8b8ae3d5d353e821b458024b36c');
INSERT INTO "events" VALUES('1mapv5w89k79a50v',4,'step_finished','{"at":1893456000.0,"path":"draft","kind":"code","inputs":{"claim":"e1c4640ceab6af4786948b04352d1d2776e5abb5f0073b043b968b850e3bd8e3","reserved":"8671b1b15c4b4865162224baab4542c2aeeb7cc51e7ff8bb17cd2a66b3a75591"},"output":"e1c4640ceab6af4786948b04352d1d2776e5abb5f0073b043b968b850e3bd8e3","via":"fork"}','22af8caa9c0fc79e476a8d4116d6581844d1d7810e0c554ea413590393932a66');
INSERT INTO "events" VALUES('1mapv5w89k79a50v',5,'step_finished','{"at":1893456000.0,"path":"approve","kind":"human","inputs":{"value":"e1c4640ceab6af4786948b04352d1d2776e5abb5f0073b043b968b850e3bd8e3"},"output":"e1c4640ceab6af4786948b04352d1d2776e5abb5f0073b043b968b850e3bd8e3","fate":"escalated","via":"fork"}','14a43e6faa53e129dcb2f071562a76439cfecc798bb8d0c5cd410e1a3e160e50');
INSERT INTO "events" VALUES('1mapv5w89k79a50v',6,'effect_started','{"at":1893456000.0,"path":"each:extract.expenses[c13fa4e6ff338b3840f67a8246240e550bf6662192cc7a27e82777dee3e9d8c9]/reserve","inputs":{"expense":"00d13786b7ef7951c2477777bbf533bff7f36cb6984bae6104d0b9c90d2fca7c"},"key":"111fe2927d921f6542bd838da1d9e16125387d10ab784c88db2ef16ac45e2e57","owner":"26191@example"}','ea5d2e921e81dcc9b6afa5ca5a3ce9751b08cc933603d9a5cae591bce2ec5078');
INSERT INTO "events" VALUES('1mapv5w89k79a50v',7,'step_finished','{"at":1893456000.0,"path":"each:extract.expenses[c13fa4e6ff338b3840f67a8246240e550bf6662192cc7a27e82777dee3e9d8c9]/reserve","kind":"effect","inputs":{"expense":"00d13786b7ef7951c2477777bbf533bff7f36cb6984bae6104d0b9c90d2fca7c"},"output":"30c07cb1cb4a12a3d01aac01ea43061c9879cdc310e3a0b895cc1460ea567e89","via":"fork"}','927786bff5d1ea9447854eb66d233192316cbce801d7cd62209632a437fcd074');
INSERT INTO "events" VALUES('1mapv5w89k79a50v',8,'effect_started','{"at":1893456000.0,"path":"each:extract.expenses[1345b51e07d940d744dcb74779044c3a57f239423a4def77e718bfab3630d1f1]/reserve","inputs":{"expense":"7c724dc1bfa5dacd350cd7b33b5fa4b55daef13debd5376f42435cf1ca05a7c8"},"key":"ee55d1dbbcf460096c1415fcbea2c6fb755e53fdcc1ac2c78c8430d5c2965aa4","owner":"26191@example"}','8ad1bae0f6685af168063ba1c0929857ff3eb602701e63368f690d2bc9a2a6ad');
INSERT INTO "events" VALUES('1mapv5w89k79a50v',9,'step_finished','{"at":1893456000.0,"path":"each:extract.expenses[1345b51e07d940d744dcb74779044c3a57f239423a4def77e718bfab3630d1f1]/reserve","kind":"effect","inputs":{"expense":"7c724dc1bfa5dacd350cd7b33b5fa4b55daef13debd5376f42435cf1ca05a7c8"},"output":"1345b51e07d940d744dcb74779044c3a57f239423a4def77e718bfab3630d1f1","via":"fork"}','b6aa00f1c395ed837ef0405b432b87eb6d721e99b5d8615d0fae7cd3cfaf2040');
INSERT INTO "events" VALUES('1mapv5w89k79a50v',10,'effect_started','{"at":1893456000.0,"path":"pay","inputs":{"claim":"e1c4640ceab6af4786948b04352d1d2776e5abb5f0073b043b968b850e3bd8e3","receipt":"9dc008697008c3e7aa76b1cf07c287697b5d7ebe18eddeabd91826a84ea984a3"},"key":"b0df64fa94f60e3afa67b280f2f594f7ae1904d9bd6b00f3c56bb765fe3d2819","owner":"26191@example","claim":"168351e399cfd5502e160fd30b9e5a42279dd5015956d6602259d80c03acf4c0"}','18833aeaa70e0f6a748f1892e9c33de2642ed04c358ebbf792c5538ff468eed4');
INSERT INTO "events" VALUES('1mapv5w89k79a50v',11,'step_finished','{"at":1893456000.0,"path":"pay","kind":"effect","inputs":{"claim":"e1c4640ceab6af4786948b04352d1d2776e5abb5f0073b043b968b850e3bd8e3","receipt":"9dc008697008c3e7aa76b1cf07c287697b5d7ebe18eddeabd91826a84ea984a3"},"output":"3a1a9eed7e69d2b9e676b11f214f0d88289118b5a8d7b738679cda4f0c7093e1","via":"fork"}','506684cf9eb1f53cb4965ce8b098bc192ec416443c3f4d3074cb271904452386');
INSERT INTO "events" VALUES('1mapv5w89k79a50v',12,'run_continued','{"at":1893456000.0,"owner":"26191@example","fingerprint":"a3b7d8298502937c","launcher":null,"took_over":false}','f79183aa78389940ce0b66896cab2a74a093a8cb0b454148f2ce6c4cba1817b4');
INSERT INTO "events" VALUES('1mapv5w89k79a50v',13,'run_ended','{"at":1893456000.0,"status":"completed","output":"3a1a9eed7e69d2b9e676b11f214f0d88289118b5a8d7b738679cda4f0c7093e1"}','b323f0345e773670acd917e99d04ad2560c8ec1a15b10bf1342c1b75c677fdc0');
INSERT INTO "events" VALUES('1mapv5w97w17q5vw',1,'run_started','{"at":1893456000.0,"workflow":"reimburse","source":{"project":"/example","file":"tests/journal/released/expenses.py","module":"tests.journal.released.expenses","name":"reimburse"},"fingerprint":"a3b7d8298502937c","inputs":{"receipt":"a9a027667873c01615d362f7891650c3735bfa876d2c6264028996e3c2376129"},"files":"7e9e277525ff6bfcf45ffa512caf225ad97094105c568d7fc900e6beb2269af8","key":"1c62c52d00da5950d207292bb1c8a7b1eaa03bb6a324f3f267530e7092f6aecc","model":"scripted","by":{"name":"clerk"}}','12ad5ff95841f5dc2407f344115c208976ef2cc39c6163081dad698842f160c3');
INSERT INTO "events" VALUES('1mapv5w97w17q5vw',2,'step_finished','{"at":1893456000.0,"path":"read","kind":"code","inputs":{"receipt":"a9a027667873c01615d362f7891650c3735bfa876d2c6264028996e3c2376129"},"output":"3c56f71ceddf7106e1204157f21b069a36fd4413f82b5e4cb4b102542ad41b03"}','328f0d7029a442efafecd3970c8dbe0a8aaec8a0593a78ef14066b474ef6f475');
INSERT INTO "events" VALUES('1mapv5w97w17q5vw',3,'model_step_started','{"at":1893456000.0,"path":"extract","inputs":{"text":"3c56f71ceddf7106e1204157f21b069a36fd4413f82b5e4cb4b102542ad41b03","printed.text":"3c56f71ceddf7106e1204157f21b069a36fd4413f82b5e4cb4b102542ad41b03"}}','fdd02f5ff9db1aef7ae888e242514736fe63d78b346be10687b8580e745a89dd');
INSERT INTO "events" VALUES('1mapv5w97w17q5vw',4,'model_called','{"at":1893456000.0,"path":"extract","attempt":1,"purpose":"answer","request":"36093d566b55676577703210c8cd158c70844eb6ec7061484699e55049ae8056","answer":"91d505038a418d967f9dc91f8746fdc0c956c29c1cd6b74847098bcb94f90446","model":"scripted","stop":"done","input_tokens":14,"output_tokens":25,"cost":"0","seconds":0.0}','a2b7ef4111f21932ca61af274378c83ff3add1110b5bb18e4237f59ed2bf88b2');
INSERT INTO "events" VALUES('1mapv5w97w17q5vw',5,'attempt_judged','{"at":1893456000.0,"path":"extract","attempt":1,"value":"7b1f27d76fd8a3acf116f571a4f514a8ec514beacfd6793093266b94d1775147","verdicts":"2274bde77e8e2f70878d310659a701e92150d01662b409a2edc5b34c0399f2d4"}','df00fc085837326d0de2059be2a514e735056e7613c91f12d7b79be511e6ef94');
INSERT INTO "events" VALUES('1mapv5w97w17q5vw',6,'model_called','{"at":1893456000.0,"path":"extract","attempt":2,"purpose":"answer","request":"0a4a7aa1e56335259e01c53c5cf278b2191972531b7f3e3a5db37b45468b73e9","answer":"1814e928109c7ee95a86b5035e9d719d24825e2aa35125706c57b07f06715ac5","model":"scripted","stop":"done","input_tokens":66,"output_tokens":25,"cost":"0","seconds":0.0}','c755616e43fe37933110c13926142eaf95e51e6d471eff9f49d79d171ad867df');
INSERT INTO "events" VALUES('1mapv5w97w17q5vw',7,'attempt_judged','{"at":1893456000.0,"path":"extract","attempt":2,"value":"45972bf048970706834aa7e9b6af720d20756e3f8188cf0249f335077df3ef58","verdicts":"9075252cacadf86464e3563fbfd82fb2d9f0281019a30f6ba07783f45a5c8f27"}','aae691a814df3a7ad0cea19d7812edc093542b12a246d0178a1b084864a9f738');
INSERT INTO "events" VALUES('1mapv5w97w17q5vw',8,'step_finished','{"at":1893456000.0,"path":"extract","kind":"model","inputs":{"text":"3c56f71ceddf7106e1204157f21b069a36fd4413f82b5e4cb4b102542ad41b03","printed.text":"3c56f71ceddf7106e1204157f21b069a36fd4413f82b5e4cb4b102542ad41b03"},"output":"45972bf048970706834aa7e9b6af720d20756e3f8188cf0249f335077df3ef58","fate":"repaired","tries":2}','7d52e6275b2fd75d1ca279bfae8853601585bc1a54c787648083eb3a87dcb11e');
INSERT INTO "events" VALUES('1mapv5w97w17q5vw',9,'effect_started','{"at":1893456000.0,"path":"each:extract.expenses[9bdfaf7fff587e214b4ce224d21a6a20907a7e4728dfd8540075c015229c53ee]/reserve","inputs":{"expense":"302668b91808f9c9ba4e3f4413989f325cb69c1953115af8d1cef2b56261d3dd"},"key":"0f45db1bef7958b92577e8b93b80a71170ef47246d96134da0b0223ce7b2a743","owner":"26191@example"}','dc72ea25770a3dbac1b4e0ad26d223752dd03e9408067f2de380e69fb9897f68');
INSERT INTO "events" VALUES('1mapv5w97w17q5vw',10,'step_finished','{"at":1893456000.0,"path":"each:extract.expenses[9bdfaf7fff587e214b4ce224d21a6a20907a7e4728dfd8540075c015229c53ee]/reserve","kind":"effect","inputs":{"expense":"302668b91808f9c9ba4e3f4413989f325cb69c1953115af8d1cef2b56261d3dd"},"output":"31eb56bac97fac96774968794dc21283bba799cdac64e1adb2594ea23f664c92"}','451aa9bf3084036fa65c8cabf5e51ddad5cf5f9d31349cc955192e229d23da22');
INSERT INTO "events" VALUES('1mapv5w97w17q5vw',11,'effect_started','{"at":1893456000.0,"path":"each:extract.expenses[5711f894069a4cd1681536d45965ab7c7e9e7837b814abdfe5e0556b7a57e057]/reserve","inputs":{"expense":"639afa200c159d37e2ae8f69d95abaa9692726c76a058d2160f48dda408d2b39"},"key":"46262a72f35a29620b4aa79e249e01bfe6a7246b31235027b1ba6d8ebdce5076","owner":"26191@example"}','256cd93dc87ca1d6c186feace4fa472df8798c9a2e1f0bbe2c10461371a8ab41');
INSERT INTO "events" VALUES('1mapv5w97w17q5vw',12,'step_finished','{"at":1893456000.0,"path":"each:extract.expenses[5711f894069a4cd1681536d45965ab7c7e9e7837b814abdfe5e0556b7a57e057]/reserve","kind":"effect","inputs":{"expense":"639afa200c159d37e2ae8f69d95abaa9692726c76a058d2160f48dda408d2b39"},"output":"5711f894069a4cd1681536d45965ab7c7e9e7837b814abdfe5e0556b7a57e057"}','8cf4d4d1d2d75416138a08feeeeb36c7701667773b6444323c10cb3f8993afd3');
INSERT INTO "events" VALUES('1mapv5w97w17q5vw',13,'step_finished','{"at":1893456000.0,"path":"draft","kind":"code","inputs":{"claim":"45972bf048970706834aa7e9b6af720d20756e3f8188cf0249f335077df3ef58","reserved":"7ea4bbbcaccf15aa45cf0273fa0788f0b78680a806243b9f1f9e38eb4d08f2c3"},"output":"45972bf048970706834aa7e9b6af720d20756e3f8188cf0249f335077df3ef58"}','1efe2bbd04b1ceb10a2cf1beff45f97ac8dfc842ce01f221702524d583a8f47d');
INSERT INTO "events" VALUES('1mapv5w97w17q5vw',14,'task_opened','{"at":1893456000.0,"task":"tbw00kfxzmdn","path":"approve","kind":"approval","actions":["approve","reject"],"brief":"d07ed76c3823ed7a19b5db6a28f3e70b325e6fcb88a697ad9f195dc79ff04624","inputs":{"value":"45972bf048970706834aa7e9b6af720d20756e3f8188cf0249f335077df3ef58"},"value":"45972bf048970706834aa7e9b6af720d20756e3f8188cf0249f335077df3ef58","value_schema":"325cc29aec45c9328aac49b30b57a4036b15501ff549f7489db97c0a477ffef1","policies":[{"group":"finance","quorum":2}]}','dfc672aafb9509198dd1e80f38ffddb2f936d1eb83d39a0b5e6dda5a8968d8e5');
INSERT INTO "events" VALUES('1mapv5w97w17q5vw',15,'run_paused','{"at":1893456000.0,"seconds":0.0}','1ae93af42875959c2c4b17834c6e921607dfaaf28691f0da285695c6e18cf452');
INSERT INTO "events" VALUES('1mapv5w97w17q5vw',16,'task_voted','{"at":1893456000.0,"task":"tbw00kfxzmdn","action":"approve","by":{"name":"first","authenticated":true},"digest":"4836bd3ebad215178d1ca63358450ac01e829134e5dee80fff162420e9b37004"}','0d9707b40c062e31d974f9b10d4c2b848baa5dba1043df6b06c12996d146d1ed');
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
INSERT INTO "handrail_version" VALUES('0002');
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
INSERT INTO "notices" VALUES('a0017f25f2fc58e5f48f085982505a7f','people','task.opened','1mapv5w4zja6vbqv','twk4nyqq7nya',1893456000.0,0.0,0);
INSERT INTO "notices" VALUES('80c8565fc9b63296d7cd9c3692e8d7d1','prefect','task.opened','1mapv5w4zja6vbqv','twk4nyqq7nya',1893456000.0,0.0,0);
INSERT INTO "notices" VALUES('784f0cfa1157ff76c0e069209800ca51','people','task.decided','1mapv5w4zja6vbqv','twk4nyqq7nya',1893456000.0,0.0,0);
INSERT INTO "notices" VALUES('7a54b1206a9afdef17a38995b04547c1','prefect','task.decided','1mapv5w4zja6vbqv','twk4nyqq7nya',1893456000.0,0.0,0);
INSERT INTO "notices" VALUES('07852f13ba9f56d58814a86c7bfb4393','people','task.opened','1mapv5w97w17q5vw','tbw00kfxzmdn',1893456000.0,0.0,0);
INSERT INTO "notices" VALUES('52d40ade0cd3eb04e74c3a7b8599f9a1','prefect','task.opened','1mapv5w97w17q5vw','tbw00kfxzmdn',1893456000.0,0.0,0);
CREATE TABLE run_files (
    run_id TEXT NOT NULL,
    digest TEXT NOT NULL,
    PRIMARY KEY (run_id, digest)
);
INSERT INTO "run_files" VALUES('1mapv5w4zja6vbqv','8c066589f71b44d71192266db7951e44b19df20d15372bdbd2b10e9f7d8a276c');
INSERT INTO "run_files" VALUES('1mapv5w89k79a50v','8c066589f71b44d71192266db7951e44b19df20d15372bdbd2b10e9f7d8a276c');
INSERT INTO "run_files" VALUES('1mapv5w97w17q5vw','9156d29c7a71b33dfb1ec99a85ce8ea7b5b71cf8aca977a3054f4d4608ebc006');
CREATE TABLE run_values (
    run_id TEXT NOT NULL,
    digest TEXT NOT NULL,
    data TEXT NOT NULL,
    PRIMARY KEY (run_id, digest)
);
INSERT INTO "run_values" VALUES('1mapv5w4zja6vbqv','27e9129e5dbf37079ee323eb0f9ce51ccb51729d30d7d13866ad6f14baa31e7c','"handrail-file:8c066589f71b44d71192266db7951e44b19df20d15372bdbd2b10e9f7d8a276c/R-2.txt"');
INSERT INTO "run_values" VALUES('1mapv5w4zja6vbqv','450fef5c3d1e988c195d65a6e596991eada5ef6c6db4b9d47cb6e02b0fe7f7f2','[{"digest":"8c066589f71b44d71192266db7951e44b19df20d15372bdbd2b10e9f7d8a276c","name":"R-2.txt","original":"/example/R-2.txt"}]');
INSERT INTO "run_values" VALUES('1mapv5w4zja6vbqv','cfbceb6650bfd6924d8eb909c9dd812772e077793b24da183166ce6ce93884cd','"R-2"');
INSERT INTO "run_values" VALUES('1mapv5w4zja6vbqv','cae5c711d75ef10d5a97e8648a0c28925778f555a71fdcfa6b4491520ee53e6d','"Receipt R-2\nCafé 4.50\nTrain 27.80\n"');
INSERT INTO "run_values" VALUES('1mapv5w4zja6vbqv','41c0fa8d34968d81d65c69190f6003118d8262cb4aed8a9d4bce9fbb99c119bd','{"system":null,"messages":[{"role":"user","text":"List the expenses.\n\nReceipt R-2\nCafé 4.50\nTrain 27.80\n"}],"answer_schema":{"$defs":{"Expense":{"properties":{"label":{"title":"Label","type":"string"},"amount":{"anyOf":[{"type":"number"},{"type":"string"}],"title":"Amount"}},"required":["label","amount"],"title":"Expense","type":"object"}},"properties":{"number":{"title":"Number","type":"string"},"expenses":{"items":{"$ref":"#/$defs/Expense"},"title":"Expenses","type":"array"}},"required":["number","expenses"],"title":"Claim","type":"object"},"max_tokens":null}');
INSERT INTO "run_values" VALUES('1mapv5w4zja6vbqv','eb455de76efad9c5aed4bd9d536551a51b98864e05f8f03d1324914234102ec0','"{\"number\":\"R-2\",\"expenses\":[{\"label\":\"Café\",\"amount\":\"4.50\"},{\"label\":\"Train\",\"amount\":\"72.80\"}]}"');
INSERT INTO "run_values" VALUES('1mapv5w4zja6vbqv','a326fa8857b7fd56f3a10d1ba14c3af5c5672ae3fc9dc01ba93b2624bd480c71','{"number":"R-2","expenses":[{"label":"Café","amount":"4.50"},{"label":"Train","amount":"72.80"}]}');
INSERT INTO "run_values" VALUES('1mapv5w4zja6vbqv','a0d8ad73e8c78114a47e54d21bed393938c420ff8cc9cf9511d70a93f27cd609','[{"check":"printed","outcome":"failed","problems":[{"message":"72.80 is not printed."}]}]');
INSERT INTO "run_values" VALUES('1mapv5w4zja6vbqv','b3d2d16aaa176e8cb524da75d0ac358cc48418f6dee8ea455e00a9776ade3c4d','{"system":null,"messages":[{"role":"user","text":"List the expenses.\n\nReceipt R-2\nCafé 4.50\nTrain 27.80\n\n\nAn earlier answer was not accepted.\nIt was: {\"number\":\"R-2\",\"expenses\":[{\"label\":\"Café\",\"amount\":\"4.50\"},{\"label\":\"Train\",\"amount\":\"72.80\"}]}\nWhat is wrong:\n- 72.80 is not printed.\nGive a corrected answer."}],"answer_schema":{"$defs":{"Expense":{"properties":{"label":{"title":"Label","type":"string"},"amount":{"anyOf":[{"type":"number"},{"type":"string"}],"title":"Amount"}},"required":["label","amount"],"title":"Expense","type":"object"}},"properties":{"number":{"title":"Number","type":"string"},"expenses":{"items":{"$ref":"#/$defs/Expense"},"title":"Expenses","type":"array"}},"required":["number","expenses"],"title":"Claim","type":"object"},"max_tokens":null}');
INSERT INTO "run_values" VALUES('1mapv5w4zja6vbqv','7dd8f19fa0f06f69a02e5b32edf81b25f13b3788cfbf29e76869b4617e72f1d2','"{\"number\":\"R-2\",\"expenses\":[{\"label\":\"Café\",\"amount\":\"4.50\"},{\"label\":\"Train\",\"amount\":\"27.80\"}]}"');
INSERT INTO "run_values" VALUES('1mapv5w4zja6vbqv','cc208ed46f2165d721938323c905e6b1276d828c9c9d24bae145fd18b20680ba','{"number":"R-2","expenses":[{"label":"Café","amount":"4.50"},{"label":"Train","amount":"27.80"}]}');
INSERT INTO "run_values" VALUES('1mapv5w4zja6vbqv','35918320d0091064ead725c6018e28048aabc6850b1b0277186b577fb61faa13','[{"check":"printed","outcome":"passed"}]');
INSERT INTO "run_values" VALUES('1mapv5w4zja6vbqv','0640fcfec80bfd31b19630d19ae7aa8acbe5dde9a265bf2b4ad09ddb5e553457','"Caf%C3%A9"');
INSERT INTO "run_values" VALUES('1mapv5w4zja6vbqv','59cb169900dfc2ce0a0b1969daa5875686025ebe2b1aa2364d7ddf6a732add0d','{"label":"Café","amount":"4.50"}');
INSERT INTO "run_values" VALUES('1mapv5w4zja6vbqv','92b403d7735e370b1bae5585caeb251f551f3217ec7a792663a99d375aee7430','"1mapv5w4zja6vbqv/each:extract.expenses[Caf%C3%A9]/reserve"');
INSERT INTO "run_values" VALUES('1mapv5w4zja6vbqv','37077580f858aeaffc6467c15601b07193bb0f2c1c7346c8fcf29145860bdf13','"Café"');
INSERT INTO "run_values" VALUES('1mapv5w4zja6vbqv','519d17452efdf435a42a70511de5e69105c92af4e02d67d6ccc17b25a32ffbac','"Train"');
INSERT INTO "run_values" VALUES('1mapv5w4zja6vbqv','15eaba8d407c3b9aad70f60e126874b0277d99434996b78449e623c018177182','{"label":"Train","amount":"27.80"}');
INSERT INTO "run_values" VALUES('1mapv5w4zja6vbqv','085075b5b4f45b9260250cd0be16c09a60353dbed503fdac7e7d4cdf93891604','"1mapv5w4zja6vbqv/each:extract.expenses[Train]/reserve"');
INSERT INTO "run_values" VALUES('1mapv5w4zja6vbqv','6bac27828b2b0dd8ac5eae72222b2238dbadfee42185948cefbbc8b88acad3a8','["Café","Train"]');
INSERT INTO "run_values" VALUES('1mapv5w4zja6vbqv','f3bdb62b45e4c4e0098436622c05b5d4ad5c3df953271d212710e4e3eaa3f5b9','{"title":"reimburse: R-2.txt","reason":"This always needs approval."}');
INSERT INTO "run_values" VALUES('1mapv5w4zja6vbqv','98fcda82ae5f0437ba84b8894c5cd0ed0ba32527e6c22a3d2214b5ae9823023c','{"$defs":{"Expense":{"properties":{"label":{"title":"Label","type":"string"},"amount":{"anyOf":[{"type":"number"},{"type":"string"}],"title":"Amount"}},"required":["label","amount"],"title":"Expense","type":"object"}},"properties":{"number":{"title":"Number","type":"string"},"expenses":{"items":{"$ref":"#/$defs/Expense"},"title":"Expenses","type":"array"}},"required":["number","expenses"],"title":"Claim","type":"object"}');
INSERT INTO "run_values" VALUES('1mapv5w4zja6vbqv','249aeb660e4ebd1c08249dd8441fac23347c4eb7055110d8e5bfa14602572330','"32.30"');
INSERT INTO "run_values" VALUES('1mapv5w89k79a50v','9dc008697008c3e7aa76b1cf07c287697b5d7ebe18eddeabd91826a84ea984a3','"handrail-file:8c066589f71b44d71192266db7951e44b19df20d15372bdbd2b10e9f7d8a276c/R-2.txt"');
INSERT INTO "run_values" VALUES('1mapv5w89k79a50v','fa56f08291ecac0be78a4214398787bca98edf8da4115158853718d4af84ff96','[{"digest":"8c066589f71b44d71192266db7951e44b19df20d15372bdbd2b10e9f7d8a276c","name":"R-2.txt","original":"/example/R-2.txt"}]');
INSERT INTO "run_values" VALUES('1mapv5w89k79a50v','83cb762c4475f7d4ff1188cc85009cc09236de61ebb14616c2b5f6e73bf28d60','{"run":"1mapv5w4zja6vbqv","step":null,"override":null,"asked":["approve"],"involved":["clerk"],"approvals":{"approve":[{"group":"finance","quorum":2}]}}');
INSERT INTO "run_values" VALUES('1mapv5w89k79a50v','1d505f98d598448ed8b17b360dd8fe29ecf75a0c5594bb4b6f0d3449a4110ea9','"Receipt R-2\nCafé 4.50\nTrain 27.80\n"');
INSERT INTO "run_values" VALUES('1mapv5w89k79a50v','e1c4640ceab6af4786948b04352d1d2776e5abb5f0073b043b968b850e3bd8e3','{"number":"R-2","expenses":[{"label":"Café","amount":"4.50"},{"label":"Train","amount":"27.80"}]}');
INSERT INTO "run_values" VALUES('1mapv5w89k79a50v','8671b1b15c4b4865162224baab4542c2aeeb7cc51e7ff8bb17cd2a66b3a75591','["Café","Train"]');
INSERT INTO "run_values" VALUES('1mapv5w89k79a50v','c13fa4e6ff338b3840f67a8246240e550bf6662192cc7a27e82777dee3e9d8c9','"Caf%C3%A9"');
INSERT INTO "run_values" VALUES('1mapv5w89k79a50v','00d13786b7ef7951c2477777bbf533bff7f36cb6984bae6104d0b9c90d2fca7c','{"label":"Café","amount":"4.50"}');
INSERT INTO "run_values" VALUES('1mapv5w89k79a50v','111fe2927d921f6542bd838da1d9e16125387d10ab784c88db2ef16ac45e2e57','"1mapv5w4zja6vbqv/each:extract.expenses[Caf%C3%A9]/reserve"');
INSERT INTO "run_values" VALUES('1mapv5w89k79a50v','30c07cb1cb4a12a3d01aac01ea43061c9879cdc310e3a0b895cc1460ea567e89','"Café"');
INSERT INTO "run_values" VALUES('1mapv5w89k79a50v','1345b51e07d940d744dcb74779044c3a57f239423a4def77e718bfab3630d1f1','"Train"');
INSERT INTO "run_values" VALUES('1mapv5w89k79a50v','7c724dc1bfa5dacd350cd7b33b5fa4b55daef13debd5376f42435cf1ca05a7c8','{"label":"Train","amount":"27.80"}');
INSERT INTO "run_values" VALUES('1mapv5w89k79a50v','ee55d1dbbcf460096c1415fcbea2c6fb755e53fdcc1ac2c78c8430d5c2965aa4','"1mapv5w4zja6vbqv/each:extract.expenses[Train]/reserve"');
INSERT INTO "run_values" VALUES('1mapv5w89k79a50v','b0df64fa94f60e3afa67b280f2f594f7ae1904d9bd6b00f3c56bb765fe3d2819','"R-2"');
INSERT INTO "run_values" VALUES('1mapv5w89k79a50v','3a1a9eed7e69d2b9e676b11f214f0d88289118b5a8d7b738679cda4f0c7093e1','"32.30"');
INSERT INTO "run_values" VALUES('1mapv5w97w17q5vw','a9a027667873c01615d362f7891650c3735bfa876d2c6264028996e3c2376129','"handrail-file:9156d29c7a71b33dfb1ec99a85ce8ea7b5b71cf8aca977a3054f4d4608ebc006/R-3.txt"');
INSERT INTO "run_values" VALUES('1mapv5w97w17q5vw','7e9e277525ff6bfcf45ffa512caf225ad97094105c568d7fc900e6beb2269af8','[{"digest":"9156d29c7a71b33dfb1ec99a85ce8ea7b5b71cf8aca977a3054f4d4608ebc006","name":"R-3.txt","original":"/example/R-3.txt"}]');
INSERT INTO "run_values" VALUES('1mapv5w97w17q5vw','1c62c52d00da5950d207292bb1c8a7b1eaa03bb6a324f3f267530e7092f6aecc','"R-3"');
INSERT INTO "run_values" VALUES('1mapv5w97w17q5vw','3c56f71ceddf7106e1204157f21b069a36fd4413f82b5e4cb4b102542ad41b03','"Receipt R-3\nCafé 4.50\nTrain 27.80\n"');
INSERT INTO "run_values" VALUES('1mapv5w97w17q5vw','36093d566b55676577703210c8cd158c70844eb6ec7061484699e55049ae8056','{"system":null,"messages":[{"role":"user","text":"List the expenses.\n\nReceipt R-3\nCafé 4.50\nTrain 27.80\n"}],"answer_schema":{"$defs":{"Expense":{"properties":{"label":{"title":"Label","type":"string"},"amount":{"anyOf":[{"type":"number"},{"type":"string"}],"title":"Amount"}},"required":["label","amount"],"title":"Expense","type":"object"}},"properties":{"number":{"title":"Number","type":"string"},"expenses":{"items":{"$ref":"#/$defs/Expense"},"title":"Expenses","type":"array"}},"required":["number","expenses"],"title":"Claim","type":"object"},"max_tokens":null}');
INSERT INTO "run_values" VALUES('1mapv5w97w17q5vw','91d505038a418d967f9dc91f8746fdc0c956c29c1cd6b74847098bcb94f90446','"{\"number\":\"R-3\",\"expenses\":[{\"label\":\"Café\",\"amount\":\"4.50\"},{\"label\":\"Train\",\"amount\":\"72.80\"}]}"');
INSERT INTO "run_values" VALUES('1mapv5w97w17q5vw','7b1f27d76fd8a3acf116f571a4f514a8ec514beacfd6793093266b94d1775147','{"number":"R-3","expenses":[{"label":"Café","amount":"4.50"},{"label":"Train","amount":"72.80"}]}');
INSERT INTO "run_values" VALUES('1mapv5w97w17q5vw','2274bde77e8e2f70878d310659a701e92150d01662b409a2edc5b34c0399f2d4','[{"check":"printed","outcome":"failed","problems":[{"message":"72.80 is not printed."}]}]');
INSERT INTO "run_values" VALUES('1mapv5w97w17q5vw','0a4a7aa1e56335259e01c53c5cf278b2191972531b7f3e3a5db37b45468b73e9','{"system":null,"messages":[{"role":"user","text":"List the expenses.\n\nReceipt R-3\nCafé 4.50\nTrain 27.80\n\n\nAn earlier answer was not accepted.\nIt was: {\"number\":\"R-3\",\"expenses\":[{\"label\":\"Café\",\"amount\":\"4.50\"},{\"label\":\"Train\",\"amount\":\"72.80\"}]}\nWhat is wrong:\n- 72.80 is not printed.\nGive a corrected answer."}],"answer_schema":{"$defs":{"Expense":{"properties":{"label":{"title":"Label","type":"string"},"amount":{"anyOf":[{"type":"number"},{"type":"string"}],"title":"Amount"}},"required":["label","amount"],"title":"Expense","type":"object"}},"properties":{"number":{"title":"Number","type":"string"},"expenses":{"items":{"$ref":"#/$defs/Expense"},"title":"Expenses","type":"array"}},"required":["number","expenses"],"title":"Claim","type":"object"},"max_tokens":null}');
INSERT INTO "run_values" VALUES('1mapv5w97w17q5vw','1814e928109c7ee95a86b5035e9d719d24825e2aa35125706c57b07f06715ac5','"{\"number\":\"R-3\",\"expenses\":[{\"label\":\"Café\",\"amount\":\"4.50\"},{\"label\":\"Train\",\"amount\":\"27.80\"}]}"');
INSERT INTO "run_values" VALUES('1mapv5w97w17q5vw','45972bf048970706834aa7e9b6af720d20756e3f8188cf0249f335077df3ef58','{"number":"R-3","expenses":[{"label":"Café","amount":"4.50"},{"label":"Train","amount":"27.80"}]}');
INSERT INTO "run_values" VALUES('1mapv5w97w17q5vw','9075252cacadf86464e3563fbfd82fb2d9f0281019a30f6ba07783f45a5c8f27','[{"check":"printed","outcome":"passed"}]');
INSERT INTO "run_values" VALUES('1mapv5w97w17q5vw','9bdfaf7fff587e214b4ce224d21a6a20907a7e4728dfd8540075c015229c53ee','"Caf%C3%A9"');
INSERT INTO "run_values" VALUES('1mapv5w97w17q5vw','302668b91808f9c9ba4e3f4413989f325cb69c1953115af8d1cef2b56261d3dd','{"label":"Café","amount":"4.50"}');
INSERT INTO "run_values" VALUES('1mapv5w97w17q5vw','0f45db1bef7958b92577e8b93b80a71170ef47246d96134da0b0223ce7b2a743','"1mapv5w97w17q5vw/each:extract.expenses[Caf%C3%A9]/reserve"');
INSERT INTO "run_values" VALUES('1mapv5w97w17q5vw','31eb56bac97fac96774968794dc21283bba799cdac64e1adb2594ea23f664c92','"Café"');
INSERT INTO "run_values" VALUES('1mapv5w97w17q5vw','5711f894069a4cd1681536d45965ab7c7e9e7837b814abdfe5e0556b7a57e057','"Train"');
INSERT INTO "run_values" VALUES('1mapv5w97w17q5vw','639afa200c159d37e2ae8f69d95abaa9692726c76a058d2160f48dda408d2b39','{"label":"Train","amount":"27.80"}');
INSERT INTO "run_values" VALUES('1mapv5w97w17q5vw','46262a72f35a29620b4aa79e249e01bfe6a7246b31235027b1ba6d8ebdce5076','"1mapv5w97w17q5vw/each:extract.expenses[Train]/reserve"');
INSERT INTO "run_values" VALUES('1mapv5w97w17q5vw','7ea4bbbcaccf15aa45cf0273fa0788f0b78680a806243b9f1f9e38eb4d08f2c3','["Café","Train"]');
INSERT INTO "run_values" VALUES('1mapv5w97w17q5vw','d07ed76c3823ed7a19b5db6a28f3e70b325e6fcb88a697ad9f195dc79ff04624','{"title":"reimburse: R-3.txt","reason":"This always needs approval."}');
INSERT INTO "run_values" VALUES('1mapv5w97w17q5vw','325cc29aec45c9328aac49b30b57a4036b15501ff549f7489db97c0a477ffef1','{"$defs":{"Expense":{"properties":{"label":{"title":"Label","type":"string"},"amount":{"anyOf":[{"type":"number"},{"type":"string"}],"title":"Amount"}},"required":["label","amount"],"title":"Expense","type":"object"}},"properties":{"number":{"title":"Number","type":"string"},"expenses":{"items":{"$ref":"#/$defs/Expense"},"title":"Expenses","type":"array"}},"required":["number","expenses"],"title":"Claim","type":"object"}');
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
INSERT INTO "runs" VALUES('1mapv5vysa78n5re','reimburse','(erased)','completed','b2cf06c8808443222c8b2789e9c8356a78ae707c6867672a9f2bfdce06fd2807','erased:aee554ed8db7f7e64d5d97ad17b52c51471982f7dce84249cc2c5a443eb914da',NULL,NULL,NULL,1893456000.0,1893456000.0,NULL,23,2);
INSERT INTO "runs" VALUES('1mapv5w4zja6vbqv','reimburse','R-2.txt','completed','f363ec98d55dc55a271c3dc6611350941841163ac88f2a004ade75381b6c8ce8','R-2',NULL,'ca0b1ccb11d9bddc3f5abf1a1147b908',NULL,1893456000.0,1893456000.0,NULL,23,2);
INSERT INTO "runs" VALUES('1mapv5w89k79a50v','reimburse','R-2.txt','completed','b323f0345e773670acd917e99d04ad2560c8ec1a15b10bf1342c1b75c677fdc0',NULL,NULL,'02bea268ecad4b076a9a9ab97e99e335',NULL,1893456000.0,1893456000.0,NULL,13,1);
INSERT INTO "runs" VALUES('1mapv5w97w17q5vw','reimburse','R-3.txt','waiting','0d9707b40c062e31d974f9b10d4c2b848baa5dba1043df6b06c12996d146d1ed','R-3',NULL,'29c516a4a3aab7f62f491d1b5d3bcf5c',NULL,1893456000.0,1893456000.0,NULL,16,1);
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
INSERT INTO "tasks" VALUES('tnzzrkczynsw','1mapv5vysa78n5re','reimburse','approve','approval','decided','(erased)','(erased)','["finance"]',NULL,'approve','second',2,1,1893456000.0,NULL,1893456000.0,0);
INSERT INTO "tasks" VALUES('twk4nyqq7nya','1mapv5w4zja6vbqv','reimburse','approve','approval','decided','reimburse: R-2.txt','This always needs approval.','["finance"]',NULL,'approve','second',2,1,1893456000.0,NULL,1893456000.0,0);
INSERT INTO "tasks" VALUES('tbw00kfxzmdn','1mapv5w97w17q5vw','reimburse','approve','approval','open','reimburse: R-3.txt','This always needs approval.','["finance"]',NULL,NULL,NULL,2,1,1893456000.0,NULL,NULL,0);
CREATE UNIQUE INDEX runs_by_key ON runs (workflow, "key");
CREATE INDEX runs_by_status ON runs (status, id);
CREATE INDEX runs_by_workflow ON runs (workflow, id);
CREATE INDEX runs_by_launcher ON runs (launcher);
CREATE INDEX tasks_by_status ON tasks (status, opened_at);
CREATE INDEX tasks_by_deadline ON tasks (status, due_at);
CREATE INDEX tasks_by_run ON tasks (run_id);
CREATE INDEX run_files_by_digest ON run_files (digest);
CREATE INDEX notices_due ON notices (channel, next_at, at);
CREATE INDEX credentials_by_account ON credentials (account);
CREATE INDEX tasks_by_closing ON tasks (closed_at);
CREATE INDEX tasks_by_sort ON tasks (status, workflow, kind, groups, claimed_by);
CREATE INDEX claims_by_run ON claims (run_id);
COMMIT;
