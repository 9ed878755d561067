/* Message queues. Each test has a name of its own, and unlinks it at once if it can. */
#include "shared.h"
#include <mqueue.h>
#include <poll.h>

#define SIZE 16

static mqd_t queue;

static void make(const char *name, long capacity)
{
    struct mq_attr attributes = {.mq_maxmsg = capacity, .mq_msgsize = SIZE};
    queue = mq_open(name, O_RDWR | O_CREAT | O_EXCL, 0622, &attributes);
    CHECK(queue >= 0);
}

static void send_text(const char *text, unsigned priority)
{
    CHECK_EQUAL(mq_send(queue, text, strlen(text) + 1, priority), 0);
}

static void *expect(void *text)
{
    char message[SIZE];
    about_to_wait++;
    CHECK_EQUAL(mq_receive(queue, message, sizeof message, NULL), strlen(text) + 1);
    CHECK_STRING(message, text);
    return NULL;
}

TEST(messages_come_by_priority_and_then_by_age)
{
    char message[SIZE + 1];
    struct mq_attr attributes;
    make("/order", 4);
    send_text("third", 1);
    send_text("first", 9);
    send_text("fourth", 1);
    send_text("second", 5);
    struct timespec end = from_now(CLOCK_REALTIME, SOON_NS);
    CHECK_FAILS(mq_timedsend(queue, "", 0, 0, &end), ETIMEDOUT);
    CHECK(has_come(CLOCK_REALTIME, end));
    CHECK_FAILS(mq_send(queue, message, SIZE + 1, 0), EMSGSIZE);
    CHECK_FAILS(mq_receive(queue, message, SIZE - 1, NULL), EMSGSIZE);
    CHECK_FAILS(mq_receive(queue, NULL, SIZE, NULL), EFAULT);

    CHECK_EQUAL(mq_close(queue), 0);
    CHECK_EQUAL(system("rerand vfs pm >/dev/null"), 0);
    queue = mq_open("/order", O_RDONLY | O_NONBLOCK);
    CHECK(mq_unlink("/order") == 0 && mq_getattr(queue, &attributes) == 0);
    CHECK(attributes.mq_curmsgs == 4 && attributes.mq_flags == O_NONBLOCK);
    CHECK_EQUAL(poll(&(struct pollfd){.fd = queue, .events = POLLIN}, 1, 0), 1);
    expect("first");
    expect("second");
    expect("third");
    expect("fourth");
    CHECK_FAILS(mq_receive(queue, message, SIZE, NULL), EAGAIN);
    CHECK_FAILS(mq_send(queue, "", 0, 0), EBADF);
    CHECK_FAILS(mq_open("/order", O_RDONLY), ENOENT);
}

static void send_as_another_user(void)
{
    CHECK_EQUAL(setuid(ALICE), 0);
    CHECK_FAILS(mq_open("/drop", O_RDONLY), EACCES);
    CHECK_FAILS(mq_unlink("/drop"), EACCES);
    queue = mq_open("/drop", O_WRONLY);
    for (int count = 0; count < 100; count++) {
        send_text("text", 0);
    }
}

TEST(a_sender_needs_only_to_write_and_waits_for_room)
{
    umask(0);
    make("/drop", 2);
    sigset_t signals = block(SIGUSR1);
    struct sigevent event = {
        .sigev_notify = SIGEV_SIGNAL, .sigev_signo = SIGUSR1, .sigev_value.sival_int = 7};
    CHECK_EQUAL(mq_notify(queue, &event), 0);
    CHECK_FAILS(mq_notify(queue, &event), EBUSY);

    pid_t child = spawn(send_as_another_user);
    siginfo_t info;
    CHECK(sigwaitinfo(&signals, &info) == SIGUSR1 && info.si_code == SI_MESGQ);
    CHECK(info.si_value.sival_int == 7 && info.si_pid == child && info.si_uid == ALICE);
    for (int count = 0; count < 100; count++) {
        expect("text");
    }
    CHECK(exits_with(child, 0));
    CHECK_EQUAL(system("queues | grep -Eq '^ +0 0622 +0 +2 +16 /drop$' && queues --remove /drop"),
                0);
    CHECK_FAILS(mq_unlink("/drop"), ENOENT);
}

TEST(a_timed_wait_restarts_after_a_handler)
{
    char message[SIZE];
    make("/restart", 1);
    mq_unlink("/restart");
    handle(SIGALRM, count_call, SA_RESTART);
    start_ticks();
    struct timespec end = from_now(CLOCK_REALTIME, 5 * SOON_NS);
    CHECK_FAILS(mq_timedreceive(queue, message, SIZE, NULL, &end), ETIMEDOUT);
    handle(SIGALRM, count_call, 0);
    end.tv_sec += 1000;
    CHECK_FAILS(mq_timedreceive(queue, message, SIZE, NULL, &end), EINTR);
}

static sem_t noticed;

static void notice(union sigval value)
{
    expect(value.sival_ptr);
    sem_post(&noticed);
}

TEST(a_notice_starts_a_thread_unless_a_receiver_waits)
{
    struct sigevent event = {.sigev_notify = SIGEV_THREAD,
                             .sigev_notify_function = notice,
                             .sigev_value.sival_ptr = "noticed"};
    make("/notice", 2);
    mq_unlink("/notice");
    CHECK(mq_notify(queue, &event) == 0 && mq_notify(queue, NULL) == 0 &&
          mq_notify(queue, &event) == 0);
    pthread_t receiver = start_waiter(expect, "awaited");
    send_text("awaited", 0);
    finish(receiver);
    send_text("noticed", 0);
    CHECK_EQUAL(sem_wait(&noticed), 0);
}

static void fill_quota(void)
{
    CHECK_EQUAL(setuid(BOB), 0);
    int count = 0;
    for (; mq_open("/quota", O_RDWR | O_CREAT, 0600, NULL) >= 0; count++) {
        mq_unlink("/quota");
    }
    CHECK(errno == ENOSPC && count == 24);
}

TEST(a_users_queues_are_limited_and_go_with_their_last_descriptors)
{
    CHECK(exits_with(spawn(fill_quota), 0));
    CHECK(exits_with(spawn(fill_quota), 0));
    CHECK_FAILS(mq_open("/huge", O_RDWR | O_CREAT, 0600,
                        &(struct mq_attr){.mq_maxmsg = -1, .mq_msgsize = 1}),
                EINVAL);
}
