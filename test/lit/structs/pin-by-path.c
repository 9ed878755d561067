// pin-file and pin-folder pin what is defined there, and not in a folder that merely starts alike.
// RUN: STRUCTS='pin-file=protocol.h pin-folder=/source/public' %build_structs %t -c %s | FileCheck %s
// CHECK-DAG: "message": {{.*}}"format"{{.*}}pinned by path
// CHECK-DAG: "exported": {{.*}}"format"{{.*}}pinned by path
// CHECK-DAG: "internal": {{.*}}"randomized"

#line 1 "/source/server/protocol.h"
struct message { int first, second; };
#line 1 "/source/public/deep/types.h"
struct exported { int first, second; };
#line 1 "/source/publicity/types.h"
struct internal { int first, second; };
