/* The IP interfaces, in class/net. */
#include <arpa/inet.h>
#include <ifaddrs.h>
#include <limits.h>
#include <linux/ethtool.h>
#include <linux/sockios.h>
#include <math.h>
#include <net/if.h>
#include <net/if_arp.h>
#include <string.h>
#include <sys/ioctl.h>
#include <unistd.h>

#include "common/base/names.h"
#include "common/fabric/readers.h"

enum {
    ETHERNET_BYTES = 38, /* around each frame: preamble 8, header 14, checksum 4, gap 12 */
    TCP_IP_BYTES = 52,   /* within it: IPv4 20, TCP 20, time stamps 12 */
    MAX_NESTING = 4,     /* a bridge on a VLAN on a bond */
};

/* Tunnels that carry Ethernet frames. The others have a `type` of their own. */
static const char *const TUNNELS[] = {"DEVTYPE=vxlan", "DEVTYPE=geneve", "DEVTYPE=gretap", "DEVTYPE=erspan",
                                      "DEVTYPE=l2tpeth"};

bool ht_interface_is_up(const char *folder)
{
    const int64_t flags = ht_sysfs_number(folder, "flags");
    const ht_sysfs_text state = ht_sysfs_line(folder, "operstate");
    /* Some drivers never leave the state "unknown". */
    return strcmp(state.text, "up") == 0 || (strcmp(state.text, "unknown") == 0 && flags > 0 && (flags & IFF_UP) &&
                                             ht_sysfs_number(folder, "carrier") == 1);
}

void ht_read_interface_link(const char *folder, ht_adapter *adapter)
{
    const int64_t mtu = ht_sysfs_number(folder, "mtu"), speed = ht_sysfs_number(folder, "speed");
    adapter->mtu = mtu > 0 && mtu <= INT_MAX ? (int)mtu : -1;
    /* An unknown speed is -1, which old kernels print unsigned in 16 or 32 bits. */
    if (speed > 0 && speed != UINT16_MAX && speed <= INT_MAX) {
        snprintf(adapter->link, sizeof adapter->link, "%d Mb/s", (int)speed);
        adapter->link_mb_per_s = (double)speed / 8;
    }
}

/* IP over InfiniBand has the rate of its port, which its `speed` gives with the encoding. */
static void read_ipoib_link(const char *folder, ht_adapter *adapter)
{
    ht_words devices = ht_sysfs_list(folder, "device/infiniband");
    const int64_t index = ht_sysfs_number(folder, "dev_port");
    ht_sysfs_text rate = {""};
    if (devices.count == 1 && index >= 0 && index < UINT8_MAX)
        rate = ht_sysfs_line(
            folder, ht_sysfs_path("device/infiniband/%s/ports/%d/rate", devices.items[0], (int)index + 1).text);
    ht_words_free(&devices);
    HT_SET_TEXT(adapter->link, rate.text);
    adapter->link_mb_per_s = ht_infiniband_mb_per_s(rate.text);
}

static void read_link(const char *folder, ht_adapter *adapter)
{
    const bool is_ipoib = ht_sysfs_number(folder, "type") == ARPHRD_INFINIBAND;
    ht_read_interface_link(folder, adapter);
    if (is_ipoib)
        read_ipoib_link(folder, adapter);
    const double mtu = adapter->mtu > TCP_IP_BYTES ? (double)adapter->mtu : NAN;
    adapter->link_mb_per_s *= (mtu - TCP_IP_BYTES) / (mtu + (is_ipoib ? 0 : ETHERNET_BYTES));
}

/* The firmware is not in sysfs. This request needs no privilege. */
static void ask_driver(int socket_fd, ht_adapter *adapter)
{
    struct ethtool_drvinfo answer = {.cmd = ETHTOOL_GDRVINFO};
    struct ifreq request = {.ifr_data = (char *)&answer};
    HT_SET_TEXT(request.ifr_name, adapter->name);
    if (ioctl(socket_fd, SIOCETHTOOL, &request) != 0)
        return;
    if (!adapter->driver[0])
        snprintf(adapter->driver, sizeof adapter->driver, "%.*s", (int)sizeof answer.driver, answer.driver);
    if (strcmp(answer.fw_version, "N/A") != 0)
        snprintf(adapter->firmware, sizeof adapter->firmware, "%.*s", (int)sizeof answer.fw_version, answer.fw_version);
}

/* An address may have a label, as in eth0:1. */
static ht_sysfs_text network_of(const struct ifaddrs *at, const char *name)
{
    for (; at; at = at->ifa_next) {
        if (!at->ifa_addr || !at->ifa_netmask || at->ifa_addr->sa_family != AF_INET ||
            strcspn(at->ifa_name, ":") != strlen(name) || strncmp(at->ifa_name, name, strlen(name)) != 0)
            continue;
        struct sockaddr_in address, mask;
        memcpy(&address, at->ifa_addr, sizeof address);
        memcpy(&mask, at->ifa_netmask, sizeof mask);
        address.sin_addr.s_addr &= mask.sin_addr.s_addr;
        char dotted[INET_ADDRSTRLEN] = "";
        inet_ntop(AF_INET, &address.sin_addr, dotted, sizeof dotted);
        return ht_sysfs_path("%s/%d", dotted, __builtin_popcount(mask.sin_addr.s_addr));
    }
    return (ht_sysfs_text){""};
}

/* NOLINTNEXTLINE(misc-no-recursion): `depth` bounds it */
static bool rests_on_device(const char *folder, int depth)
{
    bool found = ht_sysfs_has(folder, "device");
    ht_words entries = ht_sysfs_list(folder, ".");
    for (size_t i = 0; !found && depth > 0 && i < entries.count; i++)
        if (strncmp(entries.items[i], "lower_", strlen("lower_")) == 0)
            found = rests_on_device(ht_sysfs_path("%s/%s", folder, entries.items[i]).text, depth - 1);
    ht_words_free(&entries);
    return found;
}

static bool can_lead_to_another_host(const char *folder, bool has_address)
{
    const int64_t type = ht_sysfs_number(folder, "type"), flags = ht_sysfs_number(folder, "flags");
    if (type != ARPHRD_ETHER && type != ARPHRD_INFINIBAND)
        return false;
    /* A member of a VRF has a master too, and keeps its address. */
    if (ht_sysfs_has(folder, "brport") || ht_sysfs_has(folder, "bonding_slave") ||
        (ht_sysfs_has(folder, "master") && !has_address))
        return false;
    if (ht_sysfs_has(folder, "device"))
        return true;
    if (ht_sysfs_has(folder, "tun_flags") ||
        ht_names_find(&(ht_names)HT_NAMES(TUNNELS), ht_sysfs_line(folder, "uevent").text) >= 0)
        return false;
    if (ht_sysfs_has(folder, "bridge"))
        return rests_on_device(folder, MAX_NESTING);
    /* dummy and ifb have no neighbours, and no interface beneath them. */
    return !(flags > 0 && (flags & IFF_NOARP) &&
             ht_sysfs_number(folder, "iflink") == ht_sysfs_number(folder, "ifindex"));
}

void ht_add_interfaces(const char *sysfs, ht_adapters *adapters)
{
    struct ifaddrs *addresses = NULL;
    if (getifaddrs(&addresses) != 0)
        addresses = NULL;
    const int socket_fd = socket(AF_INET, SOCK_DGRAM | SOCK_CLOEXEC, 0);
    ht_words names = ht_sysfs_list(sysfs, "class/net");
    for (size_t i = 0; i < names.count; i++) {
        const ht_sysfs_text folder = ht_sysfs_path("%s/class/net/%s", sysfs, names.items[i]);
        const ht_sysfs_text network = network_of(addresses, names.items[i]);
        if (!can_lead_to_another_host(folder.text, network.text[0]))
            continue;
        ht_adapter *adapter = ht_adapters_add(adapters, names.items[i], HT_ETHERNET);
        HT_SET_TEXT(adapter->network, network.text);
        adapter->is_up = ht_interface_is_up(folder.text);
        ht_read_device(folder.text, adapter);
        read_link(folder.text, adapter);
        if (socket_fd >= 0)
            ask_driver(socket_fd, adapter);
    }
    ht_words_free(&names);
    if (socket_fd >= 0)
        close(socket_fd);
    if (addresses)
        freeifaddrs(addresses);
}
