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
INSERT INTO "accounts" VALUES('first','reviewer','["finance"]',NULL,0,1.7982104452551422119e+09);
INSERT INTO "accounts" VALUES('second','reviewer','["finance"]',NULL,0,1.79821044526298165324e+09);
CREATE TABLE claims (
    "key" TEXT NOT NULL,
    run_id TEXT NOT NULL,
    path TEXT NOT NULL,
    PRIMARY KEY ("key")
);
INSERT INTO "claims" VALUES('a9b829e1f1f078bd370a46d1b3857fdc4caabc7340a69a0f405057134b45f20b','1mapv3qz2ssb646q','(erased)');
INSERT INTO "claims" VALUES('168351e399cfd5502e160fd30b9e5a42279dd5015956d6602259d80c03acf4c0','1mapv3ra37v4gzax','pay');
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
INSERT INTO "events" VALUES('1mapv3qz2ssb646q',1,'run_started','{"at":1893456000.0,"workflow":"reimburse","source":{"project":"/example","file":"tests/journal/released/expenses.py","module":"tests.journal.released.expenses","name":"reimburse"},"fingerprint":"a3b7d8298502937c","inputs":{"receipt":"431aee61cebf96d60bdaf56baa5ee1f3944e254752ab99eadb77989a56a4e6e1"},"files":"7f165f6694ea9fcfb5b8da5b70fe473e011ea5cbe9c502c8ecd9832fea7687be","key":"e64f8ae57e4962b2eaf9ec9a335fbf89e0bf2042c8e75b5b48b89b22f38b25f0","model":"scripted","by":{"name":"clerk"}}','c14084161817c07352bd7bf54a8bebfc69c211187993f65a7cdd4e7a98313d4a');
INSERT INTO "events" VALUES('1mapv3qz2ssb646q',2,'step_finished','{"at":1893456000.0,"path":"read","kind":"code","inputs":{"receipt":"431aee61cebf96d60bdaf56baa5ee1f3944e254752ab99eadb77989a56a4e6e1"},"output":"7b70cf516a522d659ddc17ca30e4ddec3c9ed13886fa3d9f70795a0bf84f0fae"}','52b4bb88f04df69031fcdd20ed94b1babd70b78a918ac00c47923ce617d3a462');
INSERT INTO "events" VALUES('1mapv3qz2ssb646q',3,'model_step_started','{"at":1893456000.0,"path":"extract","inputs":{"text":"7b70cf516a522d659ddc17ca30e4ddec3c9ed13886fa3d9f70795a0bf84f0fae","printed.text":"7b70cf516a522d659ddc17ca30e4ddec3c9ed13886fa3d9f70795a0bf84f0fae"}}','d7d1d964285294228bfc72fdfd189ae76a66d1dc525d7b1210ca6de47e1cb1cb');
INSERT INTO "events" VALUES('1mapv3qz2ssb646q',4,'model_called','{"at":1893456000.0,"path":"extract","attempt":1,"purpose":"answer","request":"0a8b44d312b0ef3fe03463ea5d40d615794b62de95965c79ab6fe4510f6e1390","answer":"d07e8d14cf41aa60fe4e6511f21cc930c31ff3565ca8a61e3cb6cdf6d1e94643","model":"scripted","stop":"done","input_tokens":14,"output_tokens":25,"cost":"0","seconds":0.0}','d810d4f9269b8cbe7f045142fd0e5aa1affc8f0f12e51e8ea0c1064e39f1b5d6');
INSERT INTO "events" VALUES('1mapv3qz2ssb646q',5,'attempt_judged','{"at":1893456000.0,"path":"extract","attempt":1,"value":"c5f41b2bbe3de16cbc6432ed65b57732f9db953424ae8340320ee8eb8b7f6fd6","verdicts":"f0625b9037d72edcdafa5b2de0c980f20da10dd07434d7dda588edb071060658"}','f9c9575aec8ae32f6f3df0f74f0ecb0f86794673a5fd914a179f38b75adbc7ce');
INSERT INTO "events" VALUES('1mapv3qz2ssb646q',6,'model_called','{"at":1893456000.0,"path":"extract","attempt":2,"purpose":"answer","request":"19df137f919710b658b720bfa79a0166847ad44b20f7d55d7bbd7f8827714b45","answer":"e3c58f9199044461165c0a5a322c7b679a13a0733946dc23355f73b494131969","model":"scripted","stop":"done","input_tokens":66,"output_tokens":25,"cost":"0","seconds":0.0}','a0766d555da738fd1f63b1625e4977220ffed9936a632cd05ff7c66577bada5d');
INSERT INTO "events" VALUES('1mapv3qz2ssb646q',7,'attempt_judged','{"at":1893456000.0,"path":"extract","attempt":2,"value":"5eb1c8097de32725110123326725fb7b117c1107399d99d3b11520ef4fa1ecf8","verdicts":"e2654f406bdef1e754ef3cb5a6cd9c9c907cc8681af3f1b02f499a3f91df922b"}','10c58467136e06dfa0ae6c472c25b5d27bf7b538012797fa1e5f88606d18caf3');
INSERT INTO "events" VALUES('1mapv3qz2ssb646q',8,'step_finished','{"at":1893456000.0,"path":"extract","kind":"model","inputs":{"text":"7b70cf516a522d659ddc17ca30e4ddec3c9ed13886fa3d9f70795a0bf84f0fae","printed.text":"7b70cf516a522d659ddc17ca30e4ddec3c9ed13886fa3d9f70795a0bf84f0fae"},"output":"5eb1c8097de32725110123326725fb7b117c1107399d99d3b11520ef4fa1ecf8","fate":"repaired","tries":2}','62cb0af8f9b440a3afd354d744a0b4a66141ad330bf370847476b151fd8bc984');
INSERT INTO "events" VALUES('1mapv3qz2ssb646q',9,'effect_started','{"at":1893456000.0,"path":"each:extract.expenses[a8b980495d7599231a15c7613a2258e92188ae6580dc3ca8487a65e87f5180d2]/reserve","inputs":{"expense":"257d672a3ca1080768a712f14236f4a25f238c9e9b7229ffe9fc5b7d903652a2"},"key":"79602f94ec41b206fd24b8ef4c967ca1ac9def60d8d00338294cabc2ec4dca14","owner":"24805@example"}','de8779535e438ef8db5bb3c8850084eee1f1e4bc44386c31887449e7091a9511');
INSERT INTO "events" VALUES('1mapv3qz2ssb646q',10,'step_finished','{"at":1893456000.0,"path":"each:extract.expenses[a8b980495d7599231a15c7613a2258e92188ae6580dc3ca8487a65e87f5180d2]/reserve","kind":"effect","inputs":{"expense":"257d672a3ca1080768a712f14236f4a25f238c9e9b7229ffe9fc5b7d903652a2"},"output":"0a85f9899acb025c5c9758af91f2849f25a7345759291efbf6ab5be4afef2b91"}','175f14df6b25ee873c2f63162d051693aa28b939a2289007d5366f041ee1a590');
INSERT INTO "events" VALUES('1mapv3qz2ssb646q',11,'effect_started','{"at":1893456000.0,"path":"each:extract.expenses[dcbfe111b3f68f0b5150b11b4f37ee75eed5153685104c867f17f7bbbed4f419]/reserve","inputs":{"expense":"a5bc592b9b8159f23c5c38eb149a984f2ece97fbacd5b6392f048ae920bf2d62"},"key":"ffec32aa43440f1bdb30d3136e86b607d133e55702e98b8e4c76c80a90ad6e32","owner":"24805@example"}','75b1e08a0f45990a17a19ba22a252bd1d8b8203d6b8ca8097749b15c89c7d467');
INSERT INTO "events" VALUES('1mapv3qz2ssb646q',12,'step_finished','{"at":1893456000.0,"path":"each:extract.expenses[dcbfe111b3f68f0b5150b11b4f37ee75eed5153685104c867f17f7bbbed4f419]/reserve","kind":"effect","inputs":{"expense":"a5bc592b9b8159f23c5c38eb149a984f2ece97fbacd5b6392f048ae920bf2d62"},"output":"dcbfe111b3f68f0b5150b11b4f37ee75eed5153685104c867f17f7bbbed4f419"}','9bd80dbbbac241048325621d7a0bc4c05dadec4abbc822e311d94cdc7c860452');
INSERT INTO "events" VALUES('1mapv3qz2ssb646q',13,'step_finished','{"at":1893456000.0,"path":"draft","kind":"code","inputs":{"claim":"5eb1c8097de32725110123326725fb7b117c1107399d99d3b11520ef4fa1ecf8","reserved":"5c8460d4c4895cac4f6d7ca68aeb94c32e2b6b1dd4715f1d4ac82b5b46ceb41a"},"output":"5eb1c8097de32725110123326725fb7b117c1107399d99d3b11520ef4fa1ecf8"}','e180f8538e8449ea7098e973e690a4fd832b8c891742f4613afc8b15126ca7a9');
INSERT INTO "events" VALUES('1mapv3qz2ssb646q',14,'task_opened','{"at":1893456000.0,"task":"t3915816y7gw","path":"approve","kind":"approval","actions":["approve","reject"],"brief":"b9b89385a097b5b0235dffeb8f9a41db535c0fe0b4aa1df33c2895cc84994083","inputs":{"value":"5eb1c8097de32725110123326725fb7b117c1107399d99d3b11520ef4fa1ecf8"},"value":"5eb1c8097de32725110123326725fb7b117c1107399d99d3b11520ef4fa1ecf8","value_schema":"f393809b9c9b8d187f55f6058b50abbb8f349350462aa9855f6466bb489bb72d","policies":[{"group":"finance","quorum":2}]}','9e43756d8cda5c91e346f35dffeef4db6ac81305fbcb0a7bea211fbad6aa0d66');
INSERT INTO "events" VALUES('1mapv3qz2ssb646q',15,'run_paused','{"at":1893456000.0,"seconds":0.0}','2407e41431232a00099acf6658371ca9049edbfecb6657e42cbdccb76314a314');
INSERT INTO "events" VALUES('1mapv3qz2ssb646q',16,'task_voted','{"at":1893456000.0,"task":"t3915816y7gw","action":"approve","by":{"name":"first","authenticated":true},"digest":"16e8a9572064e61b05f5ae5620445e3368eaae2c84cdaddbcaa474af165121fe"}','c3345d9a5dc74ab641342d5b3bad2055fa80a053b6170d076da2174887d9c70d');
INSERT INTO "events" VALUES('1mapv3qz2ssb646q',17,'task_decided','{"at":1893456000.0,"task":"t3915816y7gw","action":"approve","by":{"name":"second","authenticated":true},"digest":"16e8a9572064e61b05f5ae5620445e3368eaae2c84cdaddbcaa474af165121fe"}','274010000e6ebfe26aded58209f890dd506482b51d394b6026299e7af58567e9');
INSERT INTO "events" VALUES('1mapv3qz2ssb646q',18,'run_continued','{"at":1893456000.0,"owner":"24805@example","fingerprint":"a3b7d8298502937c","launcher":null,"took_over":false}','a0c4daca1174c62460579dab86823953c467b58570436f7cdb2e2913c874263a');
INSERT INTO "events" VALUES('1mapv3qz2ssb646q',19,'step_finished','{"at":1893456000.0,"path":"approve","kind":"human","inputs":{"value":"5eb1c8097de32725110123326725fb7b117c1107399d99d3b11520ef4fa1ecf8"},"output":"5eb1c8097de32725110123326725fb7b117c1107399d99d3b11520ef4fa1ecf8","fate":"escalated"}','11e559ccfcf9c739868ec0fd80ece409447e25a166468ed18551a6a9b09c9b44');
INSERT INTO "events" VALUES('1mapv3qz2ssb646q',20,'effect_started','{"at":1893456000.0,"path":"pay","inputs":{"claim":"5eb1c8097de32725110123326725fb7b117c1107399d99d3b11520ef4fa1ecf8","receipt":"431aee61cebf96d60bdaf56baa5ee1f3944e254752ab99eadb77989a56a4e6e1"},"key":"e64f8ae57e4962b2eaf9ec9a335fbf89e0bf2042c8e75b5b48b89b22f38b25f0","owner":"24805@example","claim":"a9b829e1f1f078bd370a46d1b3857fdc4caabc7340a69a0f405057134b45f20b"}','779e95e0e1933d826079372d4af4ccf9a89e1b9c15733d28e2bc3143d72b6166');
INSERT INTO "events" VALUES('1mapv3qz2ssb646q',21,'step_finished','{"at":1893456000.0,"path":"pay","kind":"effect","inputs":{"claim":"5eb1c8097de32725110123326725fb7b117c1107399d99d3b11520ef4fa1ecf8","receipt":"431aee61cebf96d60bdaf56baa5ee1f3944e254752ab99eadb77989a56a4e6e1"},"output":"053027d795d85136d8f2e189a61764a36ddaca82d8399faec5f9ea649a6ac72d"}','34c092c4e2d824b09419a565dffaa6cc8060602a02597b48872e36bf3a1d7699');
INSERT INTO "events" VALUES('1mapv3qz2ssb646q',22,'run_ended','{"at":1893456000.0,"status":"completed","output":"053027d795d85136d8f2e189a61764a36ddaca82d8399faec5f9ea649a6ac72d"}','2108b253a2ddce7bb94b7af0775585b885aa3709159c6fb05d206a7da9ff44db');
INSERT INTO "events" VALUES('1mapv3qz2ssb646q',23,'run_erased','{"at":1893456000.0,"by":{"name":"officer"},"why":"request"}','69ae67f164aba8f3a43bc9c48ac307367c85c77a0fe44c0f948068c3fe7aa934');
INSERT INTO "events" VALUES('1mapv3r6khvgpdhx',1,'run_started','{"at":1893456000.0,"workflow":"reimburse","source":{"project":"/example","file":"tests/journal/released/expenses.py","module":"tests.journal.released.expenses","name":"reimburse"},"fingerprint":"a3b7d8298502937c","inputs":{"receipt":"60c0c065ec84ae2081d89b2d835bd00b771bf075a7c79002eb85470944c3a72f"},"files":"db41530be2fed06ab165b935e2c44af20205346b17ed8e8d57a007467467bfe1","key":"e3ac525aee746aa8e05b5b486e2928c61c918b18087c841de337b2e7095b2db1","model":"scripted","by":{"name":"clerk"}}','4fae05f785959cebdb060df99eb97f2a4e5e0f3b6cabb0fba8b9889353050e72');
INSERT INTO "events" VALUES('1mapv3r6khvgpdhx',2,'step_finished','{"at":1893456000.0,"path":"read","kind":"code","inputs":{"receipt":"60c0c065ec84ae2081d89b2d835bd00b771bf075a7c79002eb85470944c3a72f"},"output":"38fbd6059ce2eb357a7a432477a34b1f59d7daa609c1799fea26ef04bc360a77"}','b3e2f15c7335121419d597bd8e5bc0da3785857a031ff7bb4411226ab1a6f460');
INSERT INTO "events" VALUES('1mapv3r6khvgpdhx',3,'model_step_started','{"at":1893456000.0,"path":"extract","inputs":{"text":"38fbd6059ce2eb357a7a432477a34b1f59d7daa609c1799fea26ef04bc360a77","printed.text":"38fbd6059ce2eb357a7a432477a34b1f59d7daa609c1799fea26ef04bc360a77"}}','c6fce090e5dce93368e5c3b0cd39933ada177c91104f79292491edd7d9f2035d');
INSERT INTO "events" VALUES('1mapv3r6khvgpdhx',4,'model_called','{"at":1893456000.0,"path":"extract","attempt":1,"purpose":"answer","request":"119517386354914661d7b0ba679b68bf385b1398c0780d994a62a196168ef458","answer":"a1cf1395590fa63b2271fcdce1cfcf35618f5c88b53fad7a1ae68956dcad9850","model":"scripted","stop":"done","input_tokens":14,"output_tokens":25,"cost":"0","seconds":0.0}','a0e421cd25dbe8d0f6e230561ddb3c4a3e6bae1fe3fefa3a806f00c1debab35e');
INSERT INTO "events" VALUES('1mapv3r6khvgpdhx',5,'attempt_judged','{"at":1893456000.0,"path":"extract","attempt":1,"value":"4b262f7d0d6a3e09106e24245fc9d06dc0e518587380fb77fb39c02debe4750f","verdicts":"90e37fa23ac50ffca72cf32169f2ad48eafb746aef1c780f4226216cb9359d1f"}','fdb50eb520f719135256ec908fa7961e6027a23b80e70fd6cbed102d892ba969');
INSERT INTO "events" VALUES('1mapv3r6khvgpdhx',6,'model_called','{"at":1893456000.0,"path":"extract","attempt":2,"purpose":"answer","request":"f82806b3f8b0be7b18fd2c1a479b3c03ea019a0a1560f54a30823184f8506d64","answer":"9b1d1d737c590d1489cf9bee63dfe7180eb25d1227fe79e1dc97df73ecb285b3","model":"scripted","stop":"done","input_tokens":66,"output_tokens":25,"cost":"0","seconds":0.0}','4b7c9eb96cf160b893aa9f4d5052caa9d6c3927cc2146d06252ad2446ce40bec');
INSERT INTO "events" VALUES('1mapv3r6khvgpdhx',7,'attempt_judged','{"at":1893456000.0,"path":"extract","attempt":2,"value":"60d9b1654dc0da55754af459b287581e6ba65425003cbb3a18fe1dd2c9d99218","verdicts":"e510c6041bc3951f0334ebc0d054d32e9f8a8b30a5e067ca748e934ad222de6b"}','cd01e1bc1d3982550deff7341553b385e6c291b08b174cc65c7356ee3d5411bd');
INSERT INTO "events" VALUES('1mapv3r6khvgpdhx',8,'step_finished','{"at":1893456000.0,"path":"extract","kind":"model","inputs":{"text":"38fbd6059ce2eb357a7a432477a34b1f59d7daa609c1799fea26ef04bc360a77","printed.text":"38fbd6059ce2eb357a7a432477a34b1f59d7daa609c1799fea26ef04bc360a77"},"output":"60d9b1654dc0da55754af459b287581e6ba65425003cbb3a18fe1dd2c9d99218","fate":"repaired","tries":2}','fc9da5d1070d218642058c72fdcdaeb40cf721ad53675296c738baac0ea1a4b7');
INSERT INTO "events" VALUES('1mapv3r6khvgpdhx',9,'effect_started','{"at":1893456000.0,"path":"each:extract.expenses[82728828a790fb64c8788c04b30ba2828fb837e76ef4cf0ef2f453e538410249]/reserve","inputs":{"expense":"4fdbcac8b78a9c08e473ae85371f2814fabd8d6066f5046fb831dd2e9b3dd871"},"key":"b2ef1f1daf99ba3eddcd13557ef3d7a289c01850099237ea39ee17bf870eac0b","owner":"24805@example"}','f1e33432f2e0566916606054a8b61214ca4fffd60fac9071050ede1e9c3d180b');
INSERT INTO "events" VALUES('1mapv3r6khvgpdhx',10,'step_finished','{"at":1893456000.0,"path":"each:extract.expenses[82728828a790fb64c8788c04b30ba2828fb837e76ef4cf0ef2f453e538410249]/reserve","kind":"effect","inputs":{"expense":"4fdbcac8b78a9c08e473ae85371f2814fabd8d6066f5046fb831dd2e9b3dd871"},"output":"8c0ef519e26ba9ffbe0cab73ae646211120533ad36b27c1aedd7081077f44d3a"}','14c05edcce2ee3b8fca2ec4185c5716a6225141ea880c3634959bede8f8f6fd2');
INSERT INTO "events" VALUES('1mapv3r6khvgpdhx',11,'effect_started','{"at":1893456000.0,"path":"each:extract.expenses[21a47889ea1817a42caf0137b012ceaedb44ca56306dfc3d71bdb31820eca2b0]/reserve","inputs":{"expense":"2adf16471a455d313681283796a8e2eecb3c03d3dee7f341db2d74e8fd33c36b"},"key":"b9c7f06770990bce6ae742223631d980d5c226d1193685804f6a5570a83bf6de","owner":"24805@example"}','7fe21acf744d302c8ea6d865cd631f34be263e6daf393d92b30a7551da7448ca');
INSERT INTO "events" VALUES('1mapv3r6khvgpdhx',12,'step_finished','{"at":1893456000.0,"path":"each:extract.expenses[21a47889ea1817a42caf0137b012ceaedb44ca56306dfc3d71bdb31820eca2b0]/reserve","kind":"effect","inputs":{"expense":"2adf16471a455d313681283796a8e2eecb3c03d3dee7f341db2d74e8fd33c36b"},"output":"21a47889ea1817a42caf0137b012ceaedb44ca56306dfc3d71bdb31820eca2b0"}','fc46620c43990e0ad73ea4bdd8ac28faf578e25c17b34a626429b75642a282d9');
INSERT INTO "events" VALUES('1mapv3r6khvgpdhx',13,'step_finished','{"at":1893456000.0,"path":"draft","kind":"code","inputs":{"claim":"60d9b1654dc0da55754af459b287581e6ba65425003cbb3a18fe1dd2c9d99218","reserved":"927b8f7b6245a7de8da727630489583372929942b4e634931c7d988da4e7db95"},"output":"60d9b1654dc0da55754af459b287581e6ba65425003cbb3a18fe1dd2c9d99218"}','3e9c9cdf5c59d8f4b4dab6f8bfcdc8a4fb491650a5871e73717f742aa8464988');
INSERT INTO "events" VALUES('1mapv3r6khvgpdhx',14,'task_opened','{"at":1893456000.0,"task":"tetnr1k00r7v","path":"approve","kind":"approval","actions":["approve","reject"],"brief":"0e43c53c4e093a4f73016568303327c68c31bbdf76641566ca0abb4776cac497","inputs":{"value":"60d9b1654dc0da55754af459b287581e6ba65425003cbb3a18fe1dd2c9d99218"},"value":"60d9b1654dc0da55754af459b287581e6ba65425003cbb3a18fe1dd2c9d99218","value_schema":"4303d3777d3502abdf413427f6c6fd172e01d9060b64496d8709ed35c48bbef6","policies":[{"group":"finance","quorum":2}]}','4899f9065daabcb85061df6db2e9ba63e64e5c36fb37bb812f3a7cfc7c471a08');
INSERT INTO "events" VALUES('1mapv3r6khvgpdhx',15,'run_paused','{"at":1893456000.0,"seconds":0.0}','7efd5fe92a19da78aa343d0ebb7b9c9365a44fc720d231568dbbe821ba865ad0');
INSERT INTO "events" VALUES('1mapv3r6khvgpdhx',16,'task_voted','{"at":1893456000.0,"task":"tetnr1k00r7v","action":"approve","by":{"name":"first","authenticated":true},"digest":"713e188fe74a10f8827ee0a7c264c98a2ad06ea000d3a15f44c9b25a6ae8b916"}','4726c1cc435d4bd48a340f0aedceb619ec1727b780ad7b112eabcb393a83a7ea');
INSERT INTO "events" VALUES('1mapv3r6khvgpdhx',17,'task_decided','{"at":1893456000.0,"task":"tetnr1k00r7v","action":"approve","by":{"name":"second","authenticated":true},"digest":"713e188fe74a10f8827ee0a7c264c98a2ad06ea000d3a15f44c9b25a6ae8b916"}','5aca08c6e0860cefc0cabc7fc5e09de94b3260a40a4a0a7dceda858d1ed9a9f9');
INSERT INTO "events" VALUES('1mapv3r6khvgpdhx',18,'run_continued','{"at":1893456000.0,"owner":"24805@example","fingerprint":"a3b7d8298502937c","launcher":null,"took_over":false}','81cf9685d5dab43e4115d06c47ade417c8d69ce5af407a7a4c9e064d789484d2');
INSERT INTO "events" VALUES('1mapv3r6khvgpdhx',19,'step_finished','{"at":1893456000.0,"path":"approve","kind":"human","inputs":{"value":"60d9b1654dc0da55754af459b287581e6ba65425003cbb3a18fe1dd2c9d99218"},"output":"60d9b1654dc0da55754af459b287581e6ba65425003cbb3a18fe1dd2c9d99218","fate":"escalated"}','01e0c2cb9245dbc09236117e0d1b3f3eb7060d075c431daa819e1fc59a354206');
INSERT INTO "events" VALUES('1mapv3r6khvgpdhx',20,'effect_started','{"at":1893456000.0,"path":"pay","inputs":{"claim":"60d9b1654dc0da55754af459b287581e6ba65425003cbb3a18fe1dd2c9d99218","receipt":"60c0c065ec84ae2081d89b2d835bd00b771bf075a7c79002eb85470944c3a72f"},"key":"e3ac525aee746aa8e05b5b486e2928c61c918b18087c841de337b2e7095b2db1","owner":"24805@example","claim":"168351e399cfd5502e160fd30b9e5a42279dd5015956d6602259d80c03acf4c0"}','0335e3e28676eaf75e5166ec2490ef06579b6d312490fb916b925e2fadcd31e8');
INSERT INTO "events" VALUES('1mapv3r6khvgpdhx',21,'step_finished','{"at":1893456000.0,"path":"pay","kind":"effect","inputs":{"claim":"60d9b1654dc0da55754af459b287581e6ba65425003cbb3a18fe1dd2c9d99218","receipt":"60c0c065ec84ae2081d89b2d835bd00b771bf075a7c79002eb85470944c3a72f"},"output":"93237001f36019d9325444ef0c1d676618b1e0854937b988d0ee9c21243f5b82"}','b6ac42af9c5ebf4460a81809012e299fc89f93faf8c4be45b299e79fa2333037');
INSERT INTO "events" VALUES('1mapv3r6khvgpdhx',22,'run_ended','{"at":1893456000.0,"status":"completed","output":"93237001f36019d9325444ef0c1d676618b1e0854937b988d0ee9c21243f5b82"}','6bc38d37356c1b8de9fd81f838c393f90c16a89fde825b88cace27e035ac148e');
INSERT INTO "events" VALUES('1mapv3r6khvgpdhx',23,'run_forked','{"at":1893456000.0,"into":"1mapv3ra37v4gzax"}','087747727cea36c098b33bbc0c62ab973cdbf313d95be47bf94bd62665d04605');
INSERT INTO "events" VALUES('1mapv3ra37v4gzax',1,'run_started','{"at":1893456000.0,"workflow":"reimburse","source":{"project":"/example","file":"tests/journal/released/expenses.py","module":"tests.journal.released.expenses","name":"reimburse"},"fingerprint":"a3b7d8298502937c","inputs":{"receipt":"fa9043b9b5ffcc1fcd7b6b15f3e73cf2a7b013aa865404c38d87f1f67b110435"},"files":"7da352a877bc7cdc3dacc450736817773da52daab5be47e2e3c19f8a4ac017be","model":"scripted","by":{"name":"clerk"},"lineage":"b146147765ca27b296df19273ea93f0304a8a1a638159b39edb54b016ebb2d0b"}','a0fa34add9a9cb3c0e83fbf994b7b38abc8fae2a20d5220efac2de66c57480e1');
INSERT INTO "events" VALUES('1mapv3ra37v4gzax',2,'step_finished','{"at":1893456000.0,"path":"read","kind":"code","inputs":{"receipt":"fa9043b9b5ffcc1fcd7b6b15f3e73cf2a7b013aa865404c38d87f1f67b110435"},"output":"34f5e9e8826094822ad7f13bee846113032a5a7ba88218808ec513bf23127d5e","via":"fork"}','b9d956468ac06b4c8cb98a97bd06d8d29af5a71aed16322e35a3515c73303eb9');
INSERT INTO "events" VALUES('1mapv3ra37v4gzax',3,'step_finished','{"at":1893456000.0,"path":"extract","kind":"model","inputs":{"text":"34f5e9e8826094822ad7f13bee846113032a5a7ba88218808ec513bf23127d5e","printed.text":"34f5e9e8826094822ad7f13bee846113032a5a7ba88218808ec513bf23127d5e"},"output":"9434d91b33f7d8a9bbe0b2a81e74cb338dc9f6dc18a1aa7dcbbf07221fa7749b","fate":"repaired","tries":2,"via":"fork"}','dd0c88d1364c13b621f008da15b8c65a672d9d5c93e9ddc2eac6fa06d9c3193f');
INSERT INTO "events" VALUES('1mapv3ra37v4gzax',4,'step_finished','{"at":1893456000.0,"path":"draft","kind":"code","inputs":{"claim":"9434d91b33f7d8a9bbe0b2a81e74cb338dc9f6dc18a1aa7dcbbf07221fa7749b","reserved":"fe1746175becd861abfe2f08d3da3cc8356690d2176d1a988617db8e502082bc"},"output":"9434d91b33f7d8a9bbe0b2a81e74cb338dc9f6dc18a1aa7dcbbf07221fa7749b","via":"fork"}','63c9401712b0f013e30bcba0336457652c574cc6c28d85c0d91b3a9d6519b9f0');
INSERT INTO "events" VALUES('1mapv3ra37v4gzax',5,'step_finished','{"at":1893456000.0,"path":"approve","kind":"human","inputs":{"value":"9434d91b33f7d8a9bbe0b2a81e74cb338dc9f6dc18a1aa7dcbbf07221fa7749b"},"output":"9434d91b33f7d8a9bbe0b2a81e74cb338dc9f6dc18a1aa7dcbbf07221fa7749b","fate":"escalated","via":"fork"}','a392324c0df7f44722958e345b0e6e3c687b207ec7dc1fb80cd3469da3b04b66');
INSERT INTO "events" VALUES('1mapv3ra37v4gzax',6,'effect_started','{"at":1893456000.0,"path":"each:extract.expenses[5fdca8e394c4718f391222091be3f8c554f186bbacc4a6f92207c084a6a85bed]/reserve","inputs":{"expense":"ea22d6d4109cbd3f8eecfdd3d1ecab2484e462dbb4975ce345b1e6f7716ef445"},"key":"5ed3389fd6bcbbe6ae0d7daa3497f4fdac20ae565ed10800ce30de39e2e4fa47","owner":"24805@example"}','daa570640be81b75099ede31af305301b434b489afb2bd9a1c5e302d5bec9d0d');
INSERT INTO "events" VALUES('1mapv3ra37v4gzax',7,'step_finished','{"at":1893456000.0,"path":"each:extract.expenses[5fdca8e394c4718f391222091be3f8c554f186bbacc4a6f92207c084a6a85bed]/reserve","kind":"effect","inputs":{"expense":"ea22d6d4109cbd3f8eecfdd3d1ecab2484e462dbb4975ce345b1e6f7716ef445"},"output":"622eafc290ea77f237dc75218512ba9b5966d77f8e3a2dd126be8d528a6a90f4","via":"fork"}','88c5c74cd142313189fbcf83d4210d24a5ec0e4c1913cd88c2bf06740a769d59');
INSERT INTO "events" VALUES('1mapv3ra37v4gzax',8,'effect_started','{"at":1893456000.0,"path":"each:extract.expenses[8073bb66374262e920f083220076384e550c1568f81b58fd14415e40b01812dc]/reserve","inputs":{"expense":"ae5949f4dfbf870d0c37a11b8f647ad4144869037c347d0380c52958dbc04729"},"key":"093d82787bf3a124bf66606a89acb3f76bd92b94e21cbbe74f368aeb33304f2c","owner":"24805@example"}','837499ed255414192d8ae7a4083ef522e777c9dd19df7a402afb2a928d6307df');
INSERT INTO "events" VALUES('1mapv3ra37v4gzax',9,'step_finished','{"at":1893456000.0,"path":"each:extract.expenses[8073bb66374262e920f083220076384e550c1568f81b58fd14415e40b01812dc]/reserve","kind":"effect","inputs":{"expense":"ae5949f4dfbf870d0c37a11b8f647ad4144869037c347d0380c52958dbc04729"},"output":"8073bb66374262e920f083220076384e550c1568f81b58fd14415e40b01812dc","via":"fork"}','8fcb40e0e31224a81c8479b84df11cd79425807859f4ef60960de361563230ad');
INSERT INTO "events" VALUES('1mapv3ra37v4gzax',10,'effect_started','{"at":1893456000.0,"path":"pay","inputs":{"claim":"9434d91b33f7d8a9bbe0b2a81e74cb338dc9f6dc18a1aa7dcbbf07221fa7749b","receipt":"fa9043b9b5ffcc1fcd7b6b15f3e73cf2a7b013aa865404c38d87f1f67b110435"},"key":"e543b956f5cee70873fba74c355f947c12b24c7e6b8368b55186acbefcdb5fbc","owner":"24805@example","claim":"168351e399cfd5502e160fd30b9e5a42279dd5015956d6602259d80c03acf4c0"}','dd6701d487ed389bebde145939310dedd00fea0f16e316ac5254ba5bed6d30ec');
INSERT INTO "events" VALUES('1mapv3ra37v4gzax',11,'step_finished','{"at":1893456000.0,"path":"pay","kind":"effect","inputs":{"claim":"9434d91b33f7d8a9bbe0b2a81e74cb338dc9f6dc18a1aa7dcbbf07221fa7749b","receipt":"fa9043b9b5ffcc1fcd7b6b15f3e73cf2a7b013aa865404c38d87f1f67b110435"},"output":"a2feb2e14d11a8940c5e31d097b6fc06d24b429e4184370f9daee64103d742d6","via":"fork"}','f27e1c1a28008871aa5224605ca4adae94c2ee4fd7986f2a6e84131d142ee7ea');
INSERT INTO "events" VALUES('1mapv3ra37v4gzax',12,'run_continued','{"at":1893456000.0,"owner":"24805@example","fingerprint":"a3b7d8298502937c","launcher":null,"took_over":false}','d454e3fd2ae90bb735eaf1abf72037e002f59b9312bcd7999eed154f27c9027c');
INSERT INTO "events" VALUES('1mapv3ra37v4gzax',13,'run_ended','{"at":1893456000.0,"status":"completed","output":"a2feb2e14d11a8940c5e31d097b6fc06d24b429e4184370f9daee64103d742d6"}','6fb43926b594362c0973be5b99cfe0f10ff7de022bca8650e2e31cd69817bd30');
INSERT INTO "events" VALUES('1mapv3razmysvtqe',1,'run_started','{"at":1893456000.0,"workflow":"reimburse","source":{"project":"/example","file":"tests/journal/released/expenses.py","module":"tests.journal.released.expenses","name":"reimburse"},"fingerprint":"a3b7d8298502937c","inputs":{"receipt":"470829242d1c8d4dcf2549d3a694fc701f1b0c912d7f94ab29f1945086d6219d"},"files":"fcd510c2dd8a73729268fdbc483c7c8269fdb4292c314694156838eae377f628","key":"21d345b7a87950ca8c59c6541e618873e9844e8d363099b8ca5092583fa156f0","model":"scripted","by":{"name":"clerk"}}','3056f60538d09309f12b4e22ebe08a766de126bfec523da2828c01e401c33f99');
INSERT INTO "events" VALUES('1mapv3razmysvtqe',2,'step_finished','{"at":1893456000.0,"path":"read","kind":"code","inputs":{"receipt":"470829242d1c8d4dcf2549d3a694fc701f1b0c912d7f94ab29f1945086d6219d"},"output":"48affd16289bb028ccd216d949ec110ca97e5c602c33321d748950a098c69fe7"}','37e92c2a2e85e4c55f7999242449f26cf3a4f51fd27faf26dc369c5f11c055b9');
INSERT INTO "events" VALUES('1mapv3razmysvtqe',3,'model_step_started','{"at":1893456000.0,"path":"extract","inputs":{"text":"48affd16289bb028ccd216d949ec110ca97e5c602c33321d748950a098c69fe7","printed.text":"48affd16289bb028ccd216d949ec110ca97e5c602c33321d748950a098c69fe7"}}','0d96e8b9102190bdec72c6eae709f5cd4b91d5a2e7198e900b334376903f9da4');
INSERT INTO "events" VALUES('1mapv3razmysvtqe',4,'model_called','{"at":1893456000.0,"path":"extract","attempt":1,"purpose":"answer","request":"bd19dc8fb00bc60f8b4b12c7640e477de3e3d9f30623fb9b104c731671941fdd","answer":"85300dace0a4e79ac777c33e69f09b7873c53fec93785e470362f1df58f18cf0","model":"scripted","stop":"done","input_tokens":14,"output_tokens":25,"cost":"0","seconds":0.0}','2e8e48b5d20b39d3292121e2b9290d94edff96df67b98c4aef49b43043d82797');
INSERT INTO "events" VALUES('1mapv3razmysvtqe',5,'attempt_judged','{"at":1893456000.0,"path":"extract","attempt":1,"value":"8401ad36166ffc8edee7043ece15c8d3257d3df2505e966bfef1b6ac4f7c61a5","verdicts":"3cfefcdfc7611dcc09086cf67541289818d61483bc2b45512f626c45b4daef97"}','553e30bbd3049fbe1f995782fcb1c5dc9577ee7f30f83b162ab687fa79917fe4');
INSERT INTO "events" VALUES('1mapv3razmysvtqe',6,'model_called','{"at":1893456000.0,"path":"extract","attempt":2,"purpose":"answer","request":"e1cc2fca1eb271a6e2c45adab9da0ca1f7f8f375fb808175731913c711cd4094","answer":"43162352213abd32ded17797455348b78e782e9d7c44826cea2f09116f665cee","model":"scripted","stop":"done","input_tokens":66,"output_tokens":25,"cost":"0","seconds":0.0}','f4c5ac871d5bbcda59c2bcca8ad234b272cc027198783a31228dec7f99b759be');
INSERT INTO "events" VALUES('1mapv3razmysvtqe',7,'attempt_judged','{"at":1893456000.0,"path":"extract","attempt":2,"value":"6e106fb4a5590adf5fb3a6e8ac944caaf50c85179c8a6ba7acb3e59fdb05d786","verdicts":"166bf4b7257995be3e800818fb606d0a1723c050681c7f47d2b697f0140f5310"}','60ca7e1f7b82270cb93e9ef61aa557bd7be61f819deb0ee944847a565c5ac08f');
INSERT INTO "events" VALUES('1mapv3razmysvtqe',8,'step_finished','{"at":1893456000.0,"path":"extract","kind":"model","inputs":{"text":"48affd16289bb028ccd216d949ec110ca97e5c602c33321d748950a098c69fe7","printed.text":"48affd16289bb028ccd216d949ec110ca97e5c602c33321d748950a098c69fe7"},"output":"6e106fb4a5590adf5fb3a6e8ac944caaf50c85179c8a6ba7acb3e59fdb05d786","fate":"repaired","tries":2}','1c1770b4a37eb429fbc5529254790b83ce6c0ab38e904c4e1d3ebfe2e1049724');
INSERT INTO "events" VALUES('1mapv3razmysvtqe',9,'effect_started','{"at":1893456000.0,"path":"each:extract.expenses[6a2dfe66515856beaef9e39787c586f5f69036425d2b269688aeca3cd20805cc]/reserve","inputs":{"expense":"afec1567ee46d229aa807c16c663a47ede58697b336eb57606f0ac8f384e4b67"},"key":"585712dafcdac185761dce236d5f63ed4427077c0fe91766c2a8c5407c7cd131","owner":"24805@example"}','6a8b7f7960ae2f948f6f2e03544ba089d5265b552a06d6f8b8014190fc6d698c');
INSERT INTO "events" VALUES('1mapv3razmysvtqe',10,'step_finished','{"at":1893456000.0,"path":"each:extract.expenses[6a2dfe66515856beaef9e39787c586f5f69036425d2b269688aeca3cd20805cc]/reserve","kind":"effect","inputs":{"expense":"afec1567ee46d229aa807c16c663a47ede58697b336eb57606f0ac8f384e4b67"},"output":"29ee6c722c2f5c17324b542abd7594cac1f6aed8f92f1db2d87409509ba43e71"}','49ac6770161586bd1e79404213702f0dcf8ae98ba05b60d8b0d4b21c070e4a02');
INSERT INTO "events" VALUES('1mapv3razmysvtqe',11,'effect_started','{"at":1893456000.0,"path":"each:extract.expenses[c03e235ef6af41803543c055dadc4d9116113adccff990731a82739839a79036]/reserve","inputs":{"expense":"97bc940bae387ba52a16ff623194993eacdd2388f55f3771fcff507ee75e6a00"},"key":"b4c5e18fc50d6045d6d64c17648dd883277bd29215add0fb515ea857879ab5c0","owner":"24805@example"}','9877ff2e09745579c6c24918e0ef24aa8ebb2e7054ccbfdbb455be353da2154e');
INSERT INTO "events" VALUES('1mapv3razmysvtqe',12,'step_finished','{"at":1893456000.0,"path":"each:extract.expenses[c03e235ef6af41803543c055dadc4d9116113adccff990731a82739839a79036]/reserve","kind":"effect","inputs":{"expense":"97bc940bae387ba52a16ff623194993eacdd2388f55f3771fcff507ee75e6a00"},"output":"c03e235ef6af41803543c055dadc4d9116113adccff990731a82739839a79036"}','03724e3323c8e835f4fe4cfc218a954d2ea827d5fc4adf92d6756d48a0988b72');
INSERT INTO "events" VALUES('1mapv3razmysvtqe',13,'step_finished','{"at":1893456000.0,"path":"draft","kind":"code","inputs":{"claim":"6e106fb4a5590adf5fb3a6e8ac944caaf50c85179c8a6ba7acb3e59fdb05d786","reserved":"8688b2fd5f287a713e1a98df5d6c94cbdbc8936bf0eb22a43031fa07eaba3e96"},"output":"6e106fb4a5590adf5fb3a6e8ac944caaf50c85179c8a6ba7acb3e59fdb05d786"}','d4a93cfc2e40273b897a181bcd0e4b54706148c7294a66eac234dd35300e78b2');
INSERT INTO "events" VALUES('1mapv3razmysvtqe',14,'task_opened','{"at":1893456000.0,"task":"t2grep5pbs62","path":"approve","kind":"approval","actions":["approve","reject"],"brief":"d01257341e412ba505c9e0b2f21439fda5d7a8d9f3653bcc54c47942dc37bbfb","inputs":{"value":"6e106fb4a5590adf5fb3a6e8ac944caaf50c85179c8a6ba7acb3e59fdb05d786"},"value":"6e106fb4a5590adf5fb3a6e8ac944caaf50c85179c8a6ba7acb3e59fdb05d786","value_schema":"a44b05a75b7349e434ae02c4e045c36a75b508e1baaec0564b715ebbdce2c21a","policies":[{"group":"finance","quorum":2}]}','1538d476cbc10d1d0c2d539ab28a144b46d9198cc0f6909efe18c40a0cdca73b');
INSERT INTO "events" VALUES('1mapv3razmysvtqe',15,'run_paused','{"at":1893456000.0,"seconds":0.0}','327d1914669a80ccb2f5133a00a986eceba3ba8a687b43298141d1942ccd6e41');
INSERT INTO "events" VALUES('1mapv3razmysvtqe',16,'task_voted','{"at":1893456000.0,"task":"t2grep5pbs62","action":"approve","by":{"name":"first","authenticated":true},"digest":"310826f4fc46e467814cd59d8ae3c1da4d7195ccf9176aaf28f2623b8d5eed16"}','7de5b5c841e76d3bfa8ac99fbd014e66720f361ba69d8a8530e441bf0857182e');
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
INSERT INTO "notices" VALUES('a8c064096897abd3e332f2d7bb6b4149','people','task.opened','1mapv3r6khvgpdhx','tetnr1k00r7v',1893456000.0,0.0,0);
INSERT INTO "notices" VALUES('277a07a5d0ce36753778105ced69c216','prefect','task.opened','1mapv3r6khvgpdhx','tetnr1k00r7v',1893456000.0,0.0,0);
INSERT INTO "notices" VALUES('2e42c4b126af2520702f5b647526efe4','people','task.decided','1mapv3r6khvgpdhx','tetnr1k00r7v',1893456000.0,0.0,0);
INSERT INTO "notices" VALUES('5dd36e8549c9c69aae43d8816bd10a75','prefect','task.decided','1mapv3r6khvgpdhx','tetnr1k00r7v',1893456000.0,0.0,0);
INSERT INTO "notices" VALUES('5759954e3cc3b6786397e1cc5a5af761','people','task.opened','1mapv3razmysvtqe','t2grep5pbs62',1893456000.0,0.0,0);
INSERT INTO "notices" VALUES('05b5d69dca8bfdf9a9f1ea3addd2b955','prefect','task.opened','1mapv3razmysvtqe','t2grep5pbs62',1893456000.0,0.0,0);
CREATE TABLE run_files (
    run_id TEXT NOT NULL,
    digest TEXT NOT NULL,
    PRIMARY KEY (run_id, digest)
);
INSERT INTO "run_files" VALUES('1mapv3r6khvgpdhx','8c066589f71b44d71192266db7951e44b19df20d15372bdbd2b10e9f7d8a276c');
INSERT INTO "run_files" VALUES('1mapv3ra37v4gzax','8c066589f71b44d71192266db7951e44b19df20d15372bdbd2b10e9f7d8a276c');
INSERT INTO "run_files" VALUES('1mapv3razmysvtqe','9156d29c7a71b33dfb1ec99a85ce8ea7b5b71cf8aca977a3054f4d4608ebc006');
CREATE TABLE run_values (
    run_id TEXT NOT NULL,
    digest TEXT NOT NULL,
    data TEXT NOT NULL,
    PRIMARY KEY (run_id, digest)
);
INSERT INTO "run_values" VALUES('1mapv3r6khvgpdhx','60c0c065ec84ae2081d89b2d835bd00b771bf075a7c79002eb85470944c3a72f','"handrail-file:8c066589f71b44d71192266db7951e44b19df20d15372bdbd2b10e9f7d8a276c/R-2.txt"');
INSERT INTO "run_values" VALUES('1mapv3r6khvgpdhx','db41530be2fed06ab165b935e2c44af20205346b17ed8e8d57a007467467bfe1','[{"digest":"8c066589f71b44d71192266db7951e44b19df20d15372bdbd2b10e9f7d8a276c","name":"R-2.txt","original":"/example/R-2.txt"}]');
INSERT INTO "run_values" VALUES('1mapv3r6khvgpdhx','e3ac525aee746aa8e05b5b486e2928c61c918b18087c841de337b2e7095b2db1','"R-2"');
INSERT INTO "run_values" VALUES('1mapv3r6khvgpdhx','38fbd6059ce2eb357a7a432477a34b1f59d7daa609c1799fea26ef04bc360a77','"Receipt R-2\nCafé 4.50\nTrain 27.80\n"');
INSERT INTO "run_values" VALUES('1mapv3r6khvgpdhx','119517386354914661d7b0ba679b68bf385b1398c0780d994a62a196168ef458','{"system":null,"messages":[{"role":"user","text":"List the expenses.\n\nReceipt R-2\nCafé 4.50\nTrain 27.80\n"}],"answer_schema":{"$defs":{"Expense":{"properties":{"label":{"title":"Label","type":"string"},"amount":{"anyOf":[{"type":"number"},{"type":"string"}],"title":"Amount"}},"required":["label","amount"],"title":"Expense","type":"object"}},"properties":{"number":{"title":"Number","type":"string"},"expenses":{"items":{"$ref":"#/$defs/Expense"},"title":"Expenses","type":"array"}},"required":["number","expenses"],"title":"Claim","type":"object"},"max_tokens":null}');
INSERT INTO "run_values" VALUES('1mapv3r6khvgpdhx','a1cf1395590fa63b2271fcdce1cfcf35618f5c88b53fad7a1ae68956dcad9850','"{\"number\":\"R-2\",\"expenses\":[{\"label\":\"Café\",\"amount\":\"4.50\"},{\"label\":\"Train\",\"amount\":\"72.80\"}]}"');
INSERT INTO "run_values" VALUES('1mapv3r6khvgpdhx','4b262f7d0d6a3e09106e24245fc9d06dc0e518587380fb77fb39c02debe4750f','{"number":"R-2","expenses":[{"label":"Café","amount":"4.50"},{"label":"Train","amount":"72.80"}]}');
INSERT INTO "run_values" VALUES('1mapv3r6khvgpdhx','90e37fa23ac50ffca72cf32169f2ad48eafb746aef1c780f4226216cb9359d1f','[{"check":"printed","outcome":"failed","problems":[{"message":"72.80 is not printed."}]}]');
INSERT INTO "run_values" VALUES('1mapv3r6khvgpdhx','f82806b3f8b0be7b18fd2c1a479b3c03ea019a0a1560f54a30823184f8506d64','{"system":null,"messages":[{"role":"user","text":"List the expenses.\n\nReceipt R-2\nCafé 4.50\nTrain 27.80\n\n\nAn earlier answer was not accepted.\nIt was: {\"number\":\"R-2\",\"expenses\":[{\"label\":\"Café\",\"amount\":\"4.50\"},{\"label\":\"Train\",\"amount\":\"72.80\"}]}\nWhat is wrong:\n- 72.80 is not printed.\nGive a corrected answer."}],"answer_schema":{"$defs":{"Expense":{"properties":{"label":{"title":"Label","type":"string"},"amount":{"anyOf":[{"type":"number"},{"type":"string"}],"title":"Amount"}},"required":["label","amount"],"title":"Expense","type":"object"}},"properties":{"number":{"title":"Number","type":"string"},"expenses":{"items":{"$ref":"#/$defs/Expense"},"title":"Expenses","type":"array"}},"required":["number","expenses"],"title":"Claim","type":"object"},"max_tokens":null}');
INSERT INTO "run_values" VALUES('1mapv3r6khvgpdhx','9b1d1d737c590d1489cf9bee63dfe7180eb25d1227fe79e1dc97df73ecb285b3','"{\"number\":\"R-2\",\"expenses\":[{\"label\":\"Café\",\"amount\":\"4.50\"},{\"label\":\"Train\",\"amount\":\"27.80\"}]}"');
INSERT INTO "run_values" VALUES('1mapv3r6khvgpdhx','60d9b1654dc0da55754af459b287581e6ba65425003cbb3a18fe1dd2c9d99218','{"number":"R-2","expenses":[{"label":"Café","amount":"4.50"},{"label":"Train","amount":"27.80"}]}');
INSERT INTO "run_values" VALUES('1mapv3r6khvgpdhx','e510c6041bc3951f0334ebc0d054d32e9f8a8b30a5e067ca748e934ad222de6b','[{"check":"printed","outcome":"passed"}]');
INSERT INTO "run_values" VALUES('1mapv3r6khvgpdhx','82728828a790fb64c8788c04b30ba2828fb837e76ef4cf0ef2f453e538410249','"Caf%C3%A9"');
INSERT INTO "run_values" VALUES('1mapv3r6khvgpdhx','4fdbcac8b78a9c08e473ae85371f2814fabd8d6066f5046fb831dd2e9b3dd871','{"label":"Café","amount":"4.50"}');
INSERT INTO "run_values" VALUES('1mapv3r6khvgpdhx','b2ef1f1daf99ba3eddcd13557ef3d7a289c01850099237ea39ee17bf870eac0b','"1mapv3r6khvgpdhx/each:extract.expenses[Caf%C3%A9]/reserve"');
INSERT INTO "run_values" VALUES('1mapv3r6khvgpdhx','8c0ef519e26ba9ffbe0cab73ae646211120533ad36b27c1aedd7081077f44d3a','"Café"');
INSERT INTO "run_values" VALUES('1mapv3r6khvgpdhx','21a47889ea1817a42caf0137b012ceaedb44ca56306dfc3d71bdb31820eca2b0','"Train"');
INSERT INTO "run_values" VALUES('1mapv3r6khvgpdhx','2adf16471a455d313681283796a8e2eecb3c03d3dee7f341db2d74e8fd33c36b','{"label":"Train","amount":"27.80"}');
INSERT INTO "run_values" VALUES('1mapv3r6khvgpdhx','b9c7f06770990bce6ae742223631d980d5c226d1193685804f6a5570a83bf6de','"1mapv3r6khvgpdhx/each:extract.expenses[Train]/reserve"');
INSERT INTO "run_values" VALUES('1mapv3r6khvgpdhx','927b8f7b6245a7de8da727630489583372929942b4e634931c7d988da4e7db95','["Café","Train"]');
INSERT INTO "run_values" VALUES('1mapv3r6khvgpdhx','0e43c53c4e093a4f73016568303327c68c31bbdf76641566ca0abb4776cac497','{"title":"reimburse: R-2.txt","reason":"This always needs approval."}');
INSERT INTO "run_values" VALUES('1mapv3r6khvgpdhx','4303d3777d3502abdf413427f6c6fd172e01d9060b64496d8709ed35c48bbef6','{"$defs":{"Expense":{"properties":{"label":{"title":"Label","type":"string"},"amount":{"anyOf":[{"type":"number"},{"type":"string"}],"title":"Amount"}},"required":["label","amount"],"title":"Expense","type":"object"}},"properties":{"number":{"title":"Number","type":"string"},"expenses":{"items":{"$ref":"#/$defs/Expense"},"title":"Expenses","type":"array"}},"required":["number","expenses"],"title":"Claim","type":"object"}');
INSERT INTO "run_values" VALUES('1mapv3r6khvgpdhx','93237001f36019d9325444ef0c1d676618b1e0854937b988d0ee9c21243f5b82','"32.30"');
INSERT INTO "run_values" VALUES('1mapv3ra37v4gzax','fa9043b9b5ffcc1fcd7b6b15f3e73cf2a7b013aa865404c38d87f1f67b110435','"handrail-file:8c066589f71b44d71192266db7951e44b19df20d15372bdbd2b10e9f7d8a276c/R-2.txt"');
INSERT INTO "run_values" VALUES('1mapv3ra37v4gzax','7da352a877bc7cdc3dacc450736817773da52daab5be47e2e3c19f8a4ac017be','[{"digest":"8c066589f71b44d71192266db7951e44b19df20d15372bdbd2b10e9f7d8a276c","name":"R-2.txt","original":"/example/R-2.txt"}]');
INSERT INTO "run_values" VALUES('1mapv3ra37v4gzax','b146147765ca27b296df19273ea93f0304a8a1a638159b39edb54b016ebb2d0b','{"run":"1mapv3r6khvgpdhx","step":null,"override":null,"asked":["approve"],"involved":["clerk"],"approvals":{"approve":[{"group":"finance","quorum":2}]}}');
INSERT INTO "run_values" VALUES('1mapv3ra37v4gzax','34f5e9e8826094822ad7f13bee846113032a5a7ba88218808ec513bf23127d5e','"Receipt R-2\nCafé 4.50\nTrain 27.80\n"');
INSERT INTO "run_values" VALUES('1mapv3ra37v4gzax','9434d91b33f7d8a9bbe0b2a81e74cb338dc9f6dc18a1aa7dcbbf07221fa7749b','{"number":"R-2","expenses":[{"label":"Café","amount":"4.50"},{"label":"Train","amount":"27.80"}]}');
INSERT INTO "run_values" VALUES('1mapv3ra37v4gzax','fe1746175becd861abfe2f08d3da3cc8356690d2176d1a988617db8e502082bc','["Café","Train"]');
INSERT INTO "run_values" VALUES('1mapv3ra37v4gzax','5fdca8e394c4718f391222091be3f8c554f186bbacc4a6f92207c084a6a85bed','"Caf%C3%A9"');
INSERT INTO "run_values" VALUES('1mapv3ra37v4gzax','ea22d6d4109cbd3f8eecfdd3d1ecab2484e462dbb4975ce345b1e6f7716ef445','{"label":"Café","amount":"4.50"}');
INSERT INTO "run_values" VALUES('1mapv3ra37v4gzax','5ed3389fd6bcbbe6ae0d7daa3497f4fdac20ae565ed10800ce30de39e2e4fa47','"1mapv3r6khvgpdhx/each:extract.expenses[Caf%C3%A9]/reserve"');
INSERT INTO "run_values" VALUES('1mapv3ra37v4gzax','622eafc290ea77f237dc75218512ba9b5966d77f8e3a2dd126be8d528a6a90f4','"Café"');
INSERT INTO "run_values" VALUES('1mapv3ra37v4gzax','8073bb66374262e920f083220076384e550c1568f81b58fd14415e40b01812dc','"Train"');
INSERT INTO "run_values" VALUES('1mapv3ra37v4gzax','ae5949f4dfbf870d0c37a11b8f647ad4144869037c347d0380c52958dbc04729','{"label":"Train","amount":"27.80"}');
INSERT INTO "run_values" VALUES('1mapv3ra37v4gzax','093d82787bf3a124bf66606a89acb3f76bd92b94e21cbbe74f368aeb33304f2c','"1mapv3r6khvgpdhx/each:extract.expenses[Train]/reserve"');
INSERT INTO "run_values" VALUES('1mapv3ra37v4gzax','e543b956f5cee70873fba74c355f947c12b24c7e6b8368b55186acbefcdb5fbc','"R-2"');
INSERT INTO "run_values" VALUES('1mapv3ra37v4gzax','a2feb2e14d11a8940c5e31d097b6fc06d24b429e4184370f9daee64103d742d6','"32.30"');
INSERT INTO "run_values" VALUES('1mapv3razmysvtqe','470829242d1c8d4dcf2549d3a694fc701f1b0c912d7f94ab29f1945086d6219d','"handrail-file:9156d29c7a71b33dfb1ec99a85ce8ea7b5b71cf8aca977a3054f4d4608ebc006/R-3.txt"');
INSERT INTO "run_values" VALUES('1mapv3razmysvtqe','fcd510c2dd8a73729268fdbc483c7c8269fdb4292c314694156838eae377f628','[{"digest":"9156d29c7a71b33dfb1ec99a85ce8ea7b5b71cf8aca977a3054f4d4608ebc006","name":"R-3.txt","original":"/example/R-3.txt"}]');
INSERT INTO "run_values" VALUES('1mapv3razmysvtqe','21d345b7a87950ca8c59c6541e618873e9844e8d363099b8ca5092583fa156f0','"R-3"');
INSERT INTO "run_values" VALUES('1mapv3razmysvtqe','48affd16289bb028ccd216d949ec110ca97e5c602c33321d748950a098c69fe7','"Receipt R-3\nCafé 4.50\nTrain 27.80\n"');
INSERT INTO "run_values" VALUES('1mapv3razmysvtqe','bd19dc8fb00bc60f8b4b12c7640e477de3e3d9f30623fb9b104c731671941fdd','{"system":null,"messages":[{"role":"user","text":"List the expenses.\n\nReceipt R-3\nCafé 4.50\nTrain 27.80\n"}],"answer_schema":{"$defs":{"Expense":{"properties":{"label":{"title":"Label","type":"string"},"amount":{"anyOf":[{"type":"number"},{"type":"string"}],"title":"Amount"}},"required":["label","amount"],"title":"Expense","type":"object"}},"properties":{"number":{"title":"Number","type":"string"},"expenses":{"items":{"$ref":"#/$defs/Expense"},"title":"Expenses","type":"array"}},"required":["number","expenses"],"title":"Claim","type":"object"},"max_tokens":null}');
INSERT INTO "run_values" VALUES('1mapv3razmysvtqe','85300dace0a4e79ac777c33e69f09b7873c53fec93785e470362f1df58f18cf0','"{\"number\":\"R-3\",\"expenses\":[{\"label\":\"Café\",\"amount\":\"4.50\"},{\"label\":\"Train\",\"amount\":\"72.80\"}]}"');
INSERT INTO "run_values" VALUES('1mapv3razmysvtqe','8401ad36166ffc8edee7043ece15c8d3257d3df2505e966bfef1b6ac4f7c61a5','{"number":"R-3","expenses":[{"label":"Café","amount":"4.50"},{"label":"Train","amount":"72.80"}]}');
INSERT INTO "run_values" VALUES('1mapv3razmysvtqe','3cfefcdfc7611dcc09086cf67541289818d61483bc2b45512f626c45b4daef97','[{"check":"printed","outcome":"failed","problems":[{"message":"72.80 is not printed."}]}]');
INSERT INTO "run_values" VALUES('1mapv3razmysvtqe','e1cc2fca1eb271a6e2c45adab9da0ca1f7f8f375fb808175731913c711cd4094','{"system":null,"messages":[{"role":"user","text":"List the expenses.\n\nReceipt R-3\nCafé 4.50\nTrain 27.80\n\n\nAn earlier answer was not accepted.\nIt was: {\"number\":\"R-3\",\"expenses\":[{\"label\":\"Café\",\"amount\":\"4.50\"},{\"label\":\"Train\",\"amount\":\"72.80\"}]}\nWhat is wrong:\n- 72.80 is not printed.\nGive a corrected answer."}],"answer_schema":{"$defs":{"Expense":{"properties":{"label":{"title":"Label","type":"string"},"amount":{"anyOf":[{"type":"number"},{"type":"string"}],"title":"Amount"}},"required":["label","amount"],"title":"Expense","type":"object"}},"properties":{"number":{"title":"Number","type":"string"},"expenses":{"items":{"$ref":"#/$defs/Expense"},"title":"Expenses","type":"array"}},"required":["number","expenses"],"title":"Claim","type":"object"},"max_tokens":null}');
INSERT INTO "run_values" VALUES('1mapv3razmysvtqe','43162352213abd32ded17797455348b78e782e9d7c44826cea2f09116f665cee','"{\"number\":\"R-3\",\"expenses\":[{\"label\":\"Café\",\"amount\":\"4.50\"},{\"label\":\"Train\",\"amount\":\"27.80\"}]}"');
INSERT INTO "run_values" VALUES('1mapv3razmysvtqe','6e106fb4a5590adf5fb3a6e8ac944caaf50c85179c8a6ba7acb3e59fdb05d786','{"number":"R-3","expenses":[{"label":"Café","amount":"4.50"},{"label":"Train","amount":"27.80"}]}');
INSERT INTO "run_values" VALUES('1mapv3razmysvtqe','166bf4b7257995be3e800818fb606d0a1723c050681c7f47d2b697f0140f5310','[{"check":"printed","outcome":"passed"}]');
INSERT INTO "run_values" VALUES('1mapv3razmysvtqe','6a2dfe66515856beaef9e39787c586f5f69036425d2b269688aeca3cd20805cc','"Caf%C3%A9"');
INSERT INTO "run_values" VALUES('1mapv3razmysvtqe','afec1567ee46d229aa807c16c663a47ede58697b336eb57606f0ac8f384e4b67','{"label":"Café","amount":"4.50"}');
INSERT INTO "run_values" VALUES('1mapv3razmysvtqe','585712dafcdac185761dce236d5f63ed4427077c0fe91766c2a8c5407c7cd131','"1mapv3razmysvtqe/each:extract.expenses[Caf%C3%A9]/reserve"');
INSERT INTO "run_values" VALUES('1mapv3razmysvtqe','29ee6c722c2f5c17324b542abd7594cac1f6aed8f92f1db2d87409509ba43e71','"Café"');
INSERT INTO "run_values" VALUES('1mapv3razmysvtqe','c03e235ef6af41803543c055dadc4d9116113adccff990731a82739839a79036','"Train"');
INSERT INTO "run_values" VALUES('1mapv3razmysvtqe','97bc940bae387ba52a16ff623194993eacdd2388f55f3771fcff507ee75e6a00','{"label":"Train","amount":"27.80"}');
INSERT INTO "run_values" VALUES('1mapv3razmysvtqe','b4c5e18fc50d6045d6d64c17648dd883277bd29215add0fb515ea857879ab5c0','"1mapv3razmysvtqe/each:extract.expenses[Train]/reserve"');
INSERT INTO "run_values" VALUES('1mapv3razmysvtqe','8688b2fd5f287a713e1a98df5d6c94cbdbc8936bf0eb22a43031fa07eaba3e96','["Café","Train"]');
INSERT INTO "run_values" VALUES('1mapv3razmysvtqe','d01257341e412ba505c9e0b2f21439fda5d7a8d9f3653bcc54c47942dc37bbfb','{"title":"reimburse: R-3.txt","reason":"This always needs approval."}');
INSERT INTO "run_values" VALUES('1mapv3razmysvtqe','a44b05a75b7349e434ae02c4e045c36a75b508e1baaec0564b715ebbdce2c21a','{"$defs":{"Expense":{"properties":{"label":{"title":"Label","type":"string"},"amount":{"anyOf":[{"type":"number"},{"type":"string"}],"title":"Amount"}},"required":["label","amount"],"title":"Expense","type":"object"}},"properties":{"number":{"title":"Number","type":"string"},"expenses":{"items":{"$ref":"#/$defs/Expense"},"title":"Expenses","type":"array"}},"required":["number","expenses"],"title":"Claim","type":"object"}');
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
INSERT INTO "runs" VALUES('1mapv3qz2ssb646q','reimburse','(erased)','completed','69ae67f164aba8f3a43bc9c48ac307367c85c77a0fe44c0f948068c3fe7aa934','erased:aee554ed8db7f7e64d5d97ad17b52c51471982f7dce84249cc2c5a443eb914da',NULL,NULL,NULL,1893456000.0,1893456000.0,NULL,23,2);
INSERT INTO "runs" VALUES('1mapv3r6khvgpdhx','reimburse','R-2.txt','completed','087747727cea36c098b33bbc0c62ab973cdbf313d95be47bf94bd62665d04605','R-2',NULL,'dada156e2cf9358364423d230468ecf4',NULL,1893456000.0,1893456000.0,NULL,23,2);
INSERT INTO "runs" VALUES('1mapv3ra37v4gzax','reimburse','R-2.txt','completed','6fb43926b594362c0973be5b99cfe0f10ff7de022bca8650e2e31cd69817bd30',NULL,NULL,'6e55d93c57b7658dcc0da9ae8e53e0a4',NULL,1893456000.0,1893456000.0,NULL,13,1);
INSERT INTO "runs" VALUES('1mapv3razmysvtqe','reimburse','R-3.txt','waiting','7de5b5c841e76d3bfa8ac99fbd014e66720f361ba69d8a8530e441bf0857182e','R-3',NULL,'7c5ddc542d6870fa0822d4bef546587d',NULL,1893456000.0,1893456000.0,NULL,16,1);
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
INSERT INTO "tasks" VALUES('t3915816y7gw','1mapv3qz2ssb646q','reimburse','approve','approval','decided','(erased)','(erased)','["finance"]',NULL,'approve','second',2,1,1893456000.0,NULL,1893456000.0,0);
INSERT INTO "tasks" VALUES('tetnr1k00r7v','1mapv3r6khvgpdhx','reimburse','approve','approval','decided','reimburse: R-2.txt','This always needs approval.','["finance"]',NULL,'approve','second',2,1,1893456000.0,NULL,1893456000.0,0);
INSERT INTO "tasks" VALUES('t2grep5pbs62','1mapv3razmysvtqe','reimburse','approve','approval','open','reimburse: R-3.txt','This always needs approval.','["finance"]',NULL,NULL,NULL,2,1,1893456000.0,NULL,NULL,0);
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
