/* libuv in the comparison. `src/lib.rs` has the protocol. */
#include <assert.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>
#include <unistd.h>
#include <uv.h>

enum { FILE_SIZE = 4096, FAR_MS = 60000 };

static uv_loop_t *loop;
static long n, k, started, finished;
static const char *path;
static uint64_t cpu_start, wall_start, rss_start;

static uint64_t cpu_ns(void) {
  struct timespec t;
  clock_gettime(CLOCK_PROCESS_CPUTIME_ID, &t);
  return t.tv_sec * 1000000000ull + t.tv_nsec;
}

static uint64_t status_bytes(const char *field) {
  char line[256];
  FILE *status = fopen("/proc/self/status", "r");
  while (fgets(line, sizeof line, status) && strncmp(line, field, strlen(field))) {}
  fclose(status);
  return strtoull(line + strlen(field), NULL, 10) * 1024;
}

static void start(void) {
  rss_start = status_bytes("VmRSS:");
  cpu_start = cpu_ns();
  wall_start = uv_hrtime();
}

static void done(void) {
  if (++finished < n) return;
  uint64_t wall = uv_hrtime() - wall_start, cpu = cpu_ns() - cpu_start;
  printf("%ld %lu %lu %lu\n", n, cpu, wall, status_bytes("VmHWM:") - rss_start);
  exit(0);
}

static void free_handle(uv_handle_t *handle) { free(handle); }
static void dispose(void *handle) { uv_close(handle, free_handle); }
static uint64_t delay_ms(long i) { return 1 + i * 7919 % 1000; }

/* Timers and immediates */

static void on_timer(uv_timer_t *timer) { dispose(timer), done(); }
static void on_turn(uv_idle_t *idle) { (void)idle, done(); }
static void on_immediate(uv_idle_t *idle) { dispose(idle), done(); }

static void set_timeout(uint64_t delay) {
  uv_timer_t *timer = malloc(sizeof *timer);
  uv_timer_init(loop, timer);
  uv_timer_start(timer, on_timer, delay, 0);
}

static void start_idle(uv_idle_cb callback) {
  uv_idle_t *idle = malloc(sizeof *idle);
  uv_idle_init(loop, idle);
  uv_idle_start(idle, callback);
}

/* The cheapest form there is: one handle, started and stopped over and over. */
static void churn(void) {
  uv_timer_t timer;
  uv_timer_init(loop, &timer);
  for (long i = 0; i < k; i++) set_timeout(FAR_MS + delay_ms(i));
  start();
  for (long i = 0;; i++) {
    uv_timer_start(&timer, on_timer, FAR_MS + delay_ms(i), 0);
    uv_timer_stop(&timer);
    done();
  }
}

/* Pool and files: k lanes, each with one request in flight */

typedef struct {
  union { uv_work_t work; uv_fs_t fs; };
  uv_file file;
  char buffer[2 * FILE_SIZE];
} lane_t;

static void (*operation)(lane_t *);
static void next(lane_t *lane) { if (started++ < n) operation(lane); }

static ssize_t result(uv_fs_t *request) {
  ssize_t value = request->result;
  assert(value >= 0);
  uv_fs_req_cleanup(request);
  return value;
}

static void nothing(uv_work_t *work) { (void)work; }
static void after_job(uv_work_t *work, int status) { assert(!status), done(), next((lane_t *)work); }
static void queue_job(lane_t *lane) { uv_queue_work(loop, &lane->work, nothing, after_job); }

static void after_last(uv_fs_t *request) { result(request), done(), next((lane_t *)request); }

static void after_read(uv_fs_t *request) {
  ssize_t length = result(request);
  assert(length == FILE_SIZE);
  uv_fs_close(loop, request, ((lane_t *)request)->file, after_last);
}

static void after_open(uv_fs_t *request) {
  lane_t *lane = (lane_t *)request;
  uv_buf_t buffer = uv_buf_init(lane->buffer, sizeof lane->buffer);
  lane->file = result(request);
  uv_fs_read(loop, request, lane->file, &buffer, 1, 0, after_read);
}

static void read_file(lane_t *lane) { uv_fs_open(loop, &lane->fs, path, O_RDONLY, 0, after_open); }
static void stat_file(lane_t *lane) { uv_fs_stat(loop, &lane->fs, path, after_last); }

static void lanes(void (*chosen)(lane_t *)) {
  operation = chosen;
  for (long i = 0; i < k; i++) next(malloc(sizeof(lane_t)));
}

/* Echo: one shared read buffer, and a queued write only for what uv_try_write leaves */

static void lend_buffer(uv_handle_t *handle, size_t hint, uv_buf_t *buffer) {
  static char shared[65536];
  (void)handle, (void)hint;
  *buffer = uv_buf_init(shared, sizeof shared);
}

static void on_data(uv_stream_t *stream, ssize_t length, const uv_buf_t *buffer);

static void after_write(uv_write_t *request, int status) {
  if (!status) uv_read_start(request->handle, lend_buffer, on_data);
  free(request);
}

static void on_data(uv_stream_t *stream, ssize_t length, const uv_buf_t *buffer) {
  if (length < 0) dispose(stream);
  if (length <= 0) return;
  uv_buf_t out = uv_buf_init(buffer->base, length);
  int sent = uv_try_write(stream, &out, 1);
  if (sent == length) return;
  if (sent < 0) sent = 0;
  uv_write_t *request = malloc(sizeof *request + length - sent);
  out = uv_buf_init(memcpy(request + 1, buffer->base + sent, length - sent), length - sent);
  if (uv_write(request, stream, &out, 1, after_write)) free(request);
  else uv_read_stop(stream);
}

/* Lateness: one timeout after another, from the first connection on */

static uint64_t *lateness, due;

static int by_size(const void *a, const void *b) {
  return (*(uint64_t *)a > *(uint64_t *)b) - (*(uint64_t *)a < *(uint64_t *)b);
}

static void on_timeout(uv_timer_t *timer) {
  uint64_t now = uv_hrtime(), delay = 1 + started % 5;
  if (started++) lateness[finished++] = now > due ? now - due : 0;
  if (finished == n) {
    qsort(lateness, n, sizeof *lateness, by_size);
    printf("1 0 %lu 0\n", lateness[n * 99 / 100]);
    exit(0);
  }
  due = now + delay * 1000000;
  uv_timer_start(timer, on_timeout, delay, 0);
}

static void on_connection(uv_stream_t *server, int status) {
  static uv_timer_t timer;
  assert(!status);
  if (lateness && !started) uv_timer_init(loop, &timer), on_timeout(&timer);
  uv_tcp_t *socket = malloc(sizeof *socket);
  uv_tcp_init(loop, socket);
  uv_accept(server, (uv_stream_t *)socket);
  uv_tcp_nodelay(socket, 1);
  uv_read_start((uv_stream_t *)socket, lend_buffer, on_data);
}

static void echo(void) {
  static uv_tcp_t server;
  struct sockaddr_in address;
  int size = sizeof address;
  signal(SIGPIPE, SIG_IGN);
  uv_ip4_addr("127.0.0.1", 0, &address);
  uv_tcp_init(loop, &server);
  uv_tcp_bind(&server, (struct sockaddr *)&address, 0);
  uv_listen((uv_stream_t *)&server, 4096, on_connection);
  uv_tcp_getsockname(&server, (struct sockaddr *)&address, &size);
  printf("%d\n", ntohs(address.sin_port));
  fflush(stdout);
}

int main(int argc, char **argv) {
  const char *workload = argc > 1 ? argv[1] : "";
  n = argc > 2 ? atol(argv[2]) : 0;
  k = argc > 3 ? atol(argv[3]) : 0;
  path = argc > 4 ? argv[4] : "";
  alarm(60);
  loop = uv_default_loop();
  start();
  if (!strcmp(workload, "version")) return puts(uv_version_string()) < 0;
  else if (!strcmp(workload, "timers")) for (long i = 0; i < n; i++) set_timeout(delay_ms(i));
  else if (!strcmp(workload, "churn")) churn();
  else if (!strcmp(workload, "chain")) start_idle(on_turn);
  else if (!strcmp(workload, "burst")) for (long i = 0; i < n; i++) start_idle(on_immediate);
  else if (!strcmp(workload, "pool")) lanes(queue_job);
  else if (!strcmp(workload, "read")) lanes(read_file);
  else if (!strcmp(workload, "stat")) lanes(stat_file);
  else if (!strcmp(workload, "echo")) echo();
  else if (!strcmp(workload, "late")) lateness = malloc(n * sizeof *lateness), echo();
  else return 2;
  uv_run(loop, UV_RUN_DEFAULT);
  return 1;
}
