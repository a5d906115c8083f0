"""Every descriptor as one would write it with NumPy, SciPy and scikit-image.

They follow docs/descriptors.md literally, without the shortcuts of jaxemo.vision.descriptors, so
they serve as the tests' references and as the benchmark's peers. Images are [256, 256, 3].
"""

from functools import cache

import numpy as np
from scipy import fft, ndimage, optimize, signal, sparse, special, stats
from skimage import color, feature, measure, transform

from jaxemo.vision.descriptors.textons import RADIUS, centres, filter_bank

SIDE = 256
CSS_COLOURS = [
    *[(0, 0, 0), (0, 0, 255), (139, 69, 19), (0, 128, 0), (128, 128, 128), (255, 165, 0)],
    *[(255, 192, 203), (128, 0, 128), (255, 0, 0), (255, 255, 255), (255, 255, 0)],
]


def shares(counts):
    totals = counts.sum(-1, keepdims=True)
    return counts / np.where(totals > 0, totals, 1)


def bins_of(fractions, bins):
    return np.clip(np.floor((fractions + 1e-5) * bins), 0, bins - 1).astype(int)


def turns(y, x):
    return (np.arctan2(y, x) / (2 * np.pi) + 1e-5) % 1 - 1e-5


def hue_saturation_luma(image):
    red, green, blue = np.moveaxis(image, -1, 0)
    saturation = np.maximum(np.maximum(red, green), blue) - np.minimum(np.minimum(red, green), blue)
    hue = np.where(saturation > 1e-6, turns(3**0.5 * (green - blue), 2 * red - green - blue), 0)
    return hue, saturation, luma(image)


def luma(image):
    return image @ np.array([0.2126, 0.7152, 0.0722], image.dtype)


def gradients(plane):
    return [ndimage.correlate1d(plane, [-0.5, 0, 0.5], axis) for axis in (0, 1)]


def cell_histograms(labels, bins, cells, weights=None):
    cell = np.arange(SIDE) * cells // SIDE
    places = ((cell[:, None] * cells + cell) * bins + labels).ravel()
    weights = None if weights is None else weights.ravel()
    return np.bincount(places, weights, cells * cells * bins).reshape(-1, bins)


def pyramid(labels, bins, weights=None):
    return shares(np.vstack([cell_histograms(labels, bins, n, weights) for n in (1, 2, 4)]))


def interior(border):
    return np.pad(np.ones((SIDE - 2 * border,) * 2), border)


@cache
def gabor_filters():
    down, across = np.meshgrid(fft.fftfreq(320), fft.fftfreq(320), indexing="ij")
    radius, angle = np.hypot(down, across), np.arctan2(down, across)
    filters = []
    for scale, step in np.ndindex(4, 8):
        off = np.angle(np.exp(1j * (angle + step * np.pi / 8)))
        filters.append(np.exp(-3.5 * (radius * 1.85**scale / 0.3 - 1) ** 2 - 2 * np.pi * off**2))
    return np.array(filters, np.float32)


def gist(image):
    grey = image.mean(-1)
    x = np.pad(np.log1p(255 * (grey - grey.min()) / np.ptp(grey)), 5, "symmetric")
    cycles = fft.fftfreq(266, 1 / 266).astype(image.dtype)
    gain = 2 ** (-(cycles[:, None] ** 2 + cycles**2) / 16)
    detail = x - fft.ifft2(fft.fft2(x) * gain).real
    evened = detail / (0.2 + np.sqrt(np.abs(fft.ifft2(fft.fft2(detail**2) * gain))))
    spectrum = fft.fft2(np.pad(evened[5:-5, 5:-5], 32, "symmetric"))
    energy = np.abs(fft.ifft2(spectrum * gabor_filters())[:, 32:-32, 32:-32])
    return energy.reshape(32, 4, 64, 4, 64).mean((2, 4)).mT.ravel()


def distance_to_uniform(histogram):
    centres = np.indices((4, 4, 4)).reshape(3, -1).T / 4
    surplus = histogram - 1 / 64
    givers, takers = surplus > 0, surplus <= 0
    cost = np.linalg.norm(centres[givers, None] - centres[takers], axis=-1)
    given = sparse.kron(sparse.eye(len(cost)), np.ones((1, cost.shape[1])))
    taken = sparse.kron(np.ones((1, len(cost))), sparse.eye(cost.shape[1]))
    masses = np.r_[surplus[givers], -surplus[takers]]
    return optimize.linprog(cost.ravel(), A_eq=sparse.vstack([given, taken]), b_eq=masses).fun


def colour_names(lab):
    named = color.rgb2lab(np.array(CSS_COLOURS) / 255).astype(lab.dtype)
    nearest = ((named**2).sum(1) - 2 * lab.reshape(-1, 3) @ named.T).argmin(1)
    return shares(np.bincount(nearest, minlength=11))


def tamura(grey):
    padded, differences = np.pad(grey, 32, "symmetric"), []
    for side in (2, 4, 8, 16, 32):
        means, half = ndimage.uniform_filter(padded, side), side // 2
        gaps = [np.abs(np.roll(means, half, axis) - np.roll(means, -half, axis)) for axis in (0, 1)]
        differences.append(np.maximum(*gaps)[32:-32, 32:-32])
    coarseness = np.mean(2 << np.argmax(differences >= np.max(differences, 0) - 1e-6, 0))
    contrast = grey.std() / stats.kurtosis(grey, None, fisher=False) ** 0.25
    down, across = gradients(grey)
    strong = np.hypot(down, across) > 0.02
    angles = shares(np.bincount(bins_of(turns(down[strong], across[strong]), 32) % 16, None, 16))
    steps = np.abs(np.arange(16) - angles.argmax())
    return [coarseness, contrast, 1 - angles @ (np.minimum(steps, 16 - steps) / 8) ** 2]


def wavelets(plane):
    haar, means = np.array([[1, 1], [1, -1]]) / 2**0.5, []
    for _ in range(3):
        blocks = plane.reshape(len(plane) // 2, 2, -1, 2).swapaxes(1, 2).reshape(-1, 4)
        bands = blocks @ np.kron(haar, haar)
        means.append(np.abs(bands[:, 1:]).mean())
        plane = bands[:, 0].reshape(len(plane) // 2, -1)
    return [*means, sum(means)]


def glcm(plane):
    matrix = feature.graycomatrix(bins_of(plane, 8).astype(np.uint8), [1], [0], 8, normed=True)
    named = [
        feature.graycoprops(matrix, name).item() for name in ("contrast", "correlation", "ASM")
    ]
    # scikit-image's homogeneity squares the difference, and Machajdik and Hanbury's does not.
    left, right = np.indices((8, 8))
    return [*named, (matrix[..., 0, 0] / (1 + np.abs(left - right))).sum()]


def elements(image):
    planes = hue, saturation, grey = hue_saturation_luma(image)
    s, y, around = saturation.mean(), grey.mean(), np.exp(2j * np.pi * hue)
    hues = [around.mean(), (around * saturation).mean() / max(s, 1e-6)]
    colours = shares(np.bincount((bins_of(image, 4) @ [16, 4, 1]).ravel(), minlength=64))
    return np.hstack(
        [
            [s, y, 0.69 * y + 0.22 * s, -0.31 * y + 0.6 * s, -0.76 * y + 0.32 * s],
            *([np.angle(mean), 1 - abs(mean)] for mean in hues),
            distance_to_uniform(colours),
            colour_names(color.rgb2lab(image)),
            tamura(grey),
            *map(wavelets, planes),
            *map(glcm, planes),
        ]
    )


def symmetries(grey):
    y, x = np.indices(grey.shape) - (SIDE - 1) / 2
    disc = np.hypot(y, x) <= SIDE / 2
    points = x[disc] + 1j * y[disc]
    moved = [points.conj() * np.exp(2j * np.pi * axis / 12) for axis in range(12)]
    moved += [points * np.exp(2j * np.pi / order) for order in range(2, 14)]
    places = (np.array([each.imag, each.real]) + (SIDE - 1) / 2 for each in moved)
    warped = [ndimage.map_coordinates(grey, at, order=1, mode="nearest") for at in places]
    return np.corrcoef(grey[disc], warped)[0, 1:]


def radial_symmetry(down, across, strength):
    y, x = np.indices(strength.shape) + 0.5
    length, votes = np.maximum(strength, 1e-12), np.zeros(36)
    for reach in (-16, -8, -4, 4, 8, 16):
        row = np.floor((y + reach * down / length) * 6 / SIDE).astype(int)
        column = np.floor((x + reach * across / length) * 6 / SIDE).astype(int)
        inside = (row >= 0) & (row < 6) & (column >= 0) & (column < 6)
        votes += np.bincount((6 * row + column)[inside], strength[inside], 36)
    return shares(votes)


def cell_contrasts(image):
    cells = measure.block_reduce(image, (32, 32, 1), np.mean)
    first = np.vstack([cells[:-1].reshape(-1, 3), cells[:, :-1].reshape(-1, 3)])
    second = np.vstack([cells[1:].reshape(-1, 3), cells[:, 1:].reshape(-1, 3)])
    hue, vivid, light = hue_saturation_luma(np.stack([first, second]))
    turn = np.abs(np.angle(np.exp(2j * np.pi * (hue[0] - hue[1]))))
    warm = vivid * np.cos(2 * np.pi * hue - np.pi / 6)
    opposed = vivid.prod(0) * np.maximum(0, -np.cos(turn))
    contrasts = [np.ptp(light, 0), np.ptp(vivid, 0), turn, np.ptp(warm, 0), opposed]
    return np.ravel([[each.mean(), each.std(), each.max()] for each in contrasts])


def movement(salience):
    salience, (y, x), path = salience.copy(), np.ogrid[:SIDE, :SIDE], []
    for _ in range(17):
        path.append(np.unravel_index(salience.argmax(), salience.shape))
        salience[(y - path[-1][0]) ** 2 + (x - path[-1][1]) ** 2 <= 24**2] = -1
    down, across = np.diff(path, axis=0).T
    fractions = turns(down, across), np.hypot(down, across) / np.hypot(SIDE, SIDE)
    return np.hstack([shares(np.bincount(bins_of(each, 8), minlength=8)) for each in fractions])


def principles(image):
    (hue, saturation, grey), lab = hue_saturation_luma(image), color.rgb2lab(image)
    down, across = gradients(grey)
    strength, direction = np.hypot(down, across), turns(down, across)
    offsets = ndimage.gaussian_filter(lab, (2, 2, 0)) - lab.mean((0, 1), np.float64)
    salience = np.round(64 * np.linalg.norm(offsets, axis=-1))
    local = [
        cell_histograms(bins_of(angle, 8), 8, 8, weight)
        for angle, weight in ((hue, saturation), (direction, strength))
    ]
    names, gradation = colour_names(lab), []
    for change in (across, down):
        total = ndimage.gaussian_filter(np.abs(change), 3)
        net = np.abs(ndimage.gaussian_filter(change, 3))
        gradation.append([total.mean(), net.mean(), (total / (net + 0.001)).mean()])
    return np.hstack(
        [
            symmetries(grey),
            radial_symmetry(down, across, strength),
            cell_contrasts(image),
            [salience[edge:-edge, edge:-edge].sum() / salience.sum() for edge in (96, 64, 32)],
            1 - special.entr(shares(np.array(local))).sum(-1).mean(1) / np.log(8),
            [*names, (names > 0.01).sum()],
            shares(np.bincount(bins_of(direction, 48).ravel(), strength.ravel(), 48)),
            *gradation,
            np.sum(gradation, 0),
            movement(salience),
        ]
    )


def tiny_image(image):
    """scikit-image smooths with a Gaussian first, so this is the same work but not equal."""
    return transform.resize(image, (32, 32), order=3, anti_aliasing=True).T.ravel()


def patterns(grey):
    # It wants integers, so that ties are ties.
    levels = np.round(grey * 255e4).astype(np.int32)
    return feature.local_binary_pattern(levels, 8, 1, "nri_uniform").astype(int)


def lbp(image):
    return pyramid(patterns(luma(image)), 59, interior(1)).ravel()


def lbp_hf(image):
    histograms = lbp(image).reshape(21, 59)
    moduli = np.abs(fft.fft(histograms[:, 1:57].reshape(21, 7, 8)))[..., :5]
    return np.hstack([moduli.reshape(21, 35), histograms[:, [0, 57, 58]]]).ravel()


@cache
def texton_model():
    return filter_bank()[:, ::-1, ::-1].astype(np.float32), centres().astype(np.float32)


def texton_labels(image):
    kernels, means = texton_model()
    padded = np.pad(luma(image), RADIUS, "symmetric")
    responses = signal.oaconvolve(padded[None], kernels, "valid", (1, 2)).reshape(32, -1).T
    lengths = (means**2).sum(1) / 2
    nearest = [(rows @ means.T - lengths).argmax(1) for rows in np.split(responses, SIDE)]
    return np.array(nearest)


def textons(image):
    return pyramid(texton_labels(image), 512).ravel()


def surface_maps(image):
    (red, green, blue), grey = np.moveaxis(image, -1, 0), luma(image)
    down, across = gradients(grey)
    moments = np.array([grey, grey**2, down**2, across**2, down * across])
    mean, square, yy, xx, xy = ndimage.gaussian_filter(moments, (0, 4, 4))
    t = np.minimum(1, 10 * np.sqrt(np.maximum(square - mean**2, 0)))
    c = np.hypot(xx - yy, 2 * xy) / (xx + yy + 1e-8)
    y = np.linspace(0, 1, SIDE, dtype=image.dtype)[:, None]
    ground, porous = 6 * (y - 0.6) - t, 3 * t * (1 - c) + 2 * (green - blue) - 1
    sky = 4 * (0.5 - y) + 2 * (blue - red) + 2 * (grey - 0.5) - 3 * t
    return special.softmax([ground, porous, sky, 0.5 + 2 * t * c], axis=0)


def by_surface(labels, bins, maps):
    counts = [np.bincount(labels.ravel(), weights.ravel(), bins) for weights in maps]
    return shares(np.array([*counts, np.bincount(labels.ravel(), minlength=bins)])).ravel()


def geo_map(image):
    return measure.block_reduce(surface_maps(image) * interior(4), (1, 32, 32), np.mean).ravel()


def geo_colour(image):
    lab = color.rgb2lab(image)
    a, b = np.moveaxis(bins_of((lab[..., 1:] + 35) / 70, 14), -1, 0)
    labels = 196 * np.digitize(lab[..., 0], [55, 70, 90]) + 14 * a + b
    return by_surface(labels, 784, surface_maps(image))


def geo_textons(image):
    return by_surface(texton_labels(image), 512, surface_maps(image) * interior(4))
